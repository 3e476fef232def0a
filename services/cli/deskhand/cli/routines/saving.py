"""`deskhand routine save`."""

import shlex
import sys
from typing import Any

import click

from deskhand.cli.routines.options import note_option, pairs_option
from deskhand.cli.routines.showing import print_saved
from deskhand.cli.session import connected, id_argument, json_option
from deskhand.cli.wording import one_line, printable
from deskhand.client import Client


@click.command()
@id_argument
@click.option("--name", required=True, help="With one that is taken, it is that routine's next version.")
@pairs_option("--param", "params", "A parameter, with the value that the task used. Repeatable.")
@pairs_option("--output", "outputs", "Something to read off the page, with what it said then. Repeatable.")
@click.option("--verify", metavar="COMMAND", help="It must exit 0 only once the application has the row.")
@click.option("--key", metavar="NAME", help="The parameter that tells one row from another.")
@click.option("--workspace", metavar="NAME", help="[default: the task's]")
@note_option
@click.option("--yes", "-y", is_flag=True, help="With no --param, take the proposed ones without asking.")
@json_option
def save(task_id: str, name: str, params: dict[str, str], yes: bool, as_json: bool, **fields: Any) -> None:
    """Compile a completed task into a routine. No model is called."""
    with connected() as client:
        proposed = {} if params else _proposed(client, task_id)
        can_ask = sys.stdin.isatty() and sys.stderr.isatty()
        params = params or (proposed if yes else _confirmed(proposed) if can_ask else {})
        print_saved(client, client.routines.save(name, task=task_id, params=params, **fields), as_json)
    if proposed and not (yes or can_ask):
        flags = " ".join(f"--param {shlex.quote(f'{each}={value}')}" for each, value in proposed.items())
        advice = "It has no parameters. For those that it seems to have, save it again with --yes, or with:"
        click.echo(f"{advice}\n  {printable(flags)}", err=True)


def _proposed(client: Client, task_id: str) -> dict[str, str]:
    return {param.name: param.example or "" for param in client.routines.propose(task_id).script.params}


def _confirmed(proposed: dict[str, str]) -> dict[str, str]:
    if proposed:
        click.echo(
            "Name each value that changes from run to run. Enter takes the name, and - keeps it fixed.",
            err=True,
        )
    chosen = dict[str, str]()
    for name, value in proposed.items():
        question = f"  “{one_line(value, 60)}”"
        while (answer := click.prompt(question, default=one_line(name), err=True).strip()) in chosen:
            click.echo("  Another value has that name.", err=True)
        if answer != "-":
            chosen[answer] = value
    return chosen
