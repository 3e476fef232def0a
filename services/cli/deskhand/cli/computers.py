"""`deskhand computers`: named computers, and the machines that they are on."""

import sys

import click

from deskhand.cli import joining
from deskhand.cli.driving import drive
from deskhand.cli.session import connected, json_option, print_json
from deskhand.cli.wording import one_line, printable
from deskhand.client import ComputerView, MachineView

name_argument = click.argument("name")
machine_argument = click.argument("machine")


@click.group()
def computers() -> None:
    """Make and use computers that last, and add machines."""


@computers.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List named computers, and throw-away ones that are in use."""
    with connected() as client:
        found = list(client.computers.list())
    print_json(found) if as_json else click.echo("\n".join(map(_computer_line, found)) or "No computers.")


@computers.command()
@name_argument
@click.option("--attached", is_flag=True, help="Name a machine's own screen, not a sandbox.")
@click.option("--machine", help="Where it lives.  [default: the one with most room]")
@click.option("--label", "labels", multiple=True, help="One that its machine must have. Repeatable.")
@click.option("--workspace", metavar="NAME", help="The one whose tasks may use it.")
@json_option
def create(
    name: str,
    attached: bool,
    machine: str | None,
    labels: tuple[str, ...],
    workspace: str | None,
    as_json: bool,
) -> None:
    """Make a computer that keeps its home and logins from task to task."""
    with connected(workers=True) as client:
        kind = "attached" if attached else "persistent"
        computer = client.computers.create(
            name, kind=kind, machine=machine, labels=labels, workspace=workspace
        )
    print_json(computer) if as_json else click.echo(_computer_line(computer))


@computers.command()
@name_argument
@click.confirmation_option(prompt="Its home and logins will be gone for good. Delete it?")
def delete(name: str) -> None:
    """Delete a named computer."""
    with connected() as client:
        client.computers.delete(name)
    click.echo(f"Deleted {printable(name)}.")


@computers.command("hand-back")
@name_argument
def hand_back(name: str) -> None:
    """End a person's hold on a computer, so that tasks can use it."""
    with connected() as client:
        click.echo(_computer_line(client.computers.hand_back(name)))


@computers.command()
@name_argument
@click.argument("command")
def inspect(name: str, command: str) -> None:
    """Run a shell command that can read a computer's files and change nothing. Exits 1 if it fails."""
    with connected(workers=True) as client:
        inspection = client.computers.inspect(name, command)
    click.echo(printable(inspection.output))
    sys.exit(0 if inspection.exit_code == 0 else 1)


@computers.command()
@json_option
def machines(as_json: bool) -> None:
    """List live machines."""
    with connected() as client:
        found = list(client.computers.machines())
    print_json(found) if as_json else click.echo("\n".join(map(_machine_line, found)) or "No machine is up.")


@computers.command()
@machine_argument
def drain(machine: str) -> None:
    """Let a machine finish its tasks, and give it no more."""
    with connected() as client:
        click.echo(_machine_line(client.computers.drain(machine)))


@computers.command()
@machine_argument
def undrain(machine: str) -> None:
    """Give a drained machine tasks again."""
    with connected() as client:
        click.echo(_machine_line(client.computers.undrain(machine)))


def _computer_line(computer: ComputerView) -> str:
    parts = [f"{one_line(computer.name or computer.id):20}", f"{computer.kind:10}", computer.machine]
    holder = f"task {computer.task}" if computer.task else "a person"
    holder = f"the API client {computer.client}" if computer.client else holder
    parts.append(f"in use by {holder}" if computer.state == "in_use" else computer.state)
    if load := computer.load:
        parts.append(f"{load.memory_bytes / 2**20:.0f} MB, {load.cpu_s:.0f} s of CPU")
    return "  ".join(parts)


def _machine_line(machine: MachineView) -> str:
    flags = {"root": machine.has_root, "screen": machine.has_screen, "drained": machine.drained}
    notes = [",".join(machine.labels), *(name for name, holds in flags.items() if holds), machine.problem]
    parts = (machine.id, machine.host, f"{machine.in_use}/{machine.desktops} desktops", *notes)
    return "  ".join(one_line(part) for part in parts if part)


for command in (drive, *joining.COMMANDS):
    computers.add_command(command)
