"""`deskhand computers join-token`, `join` and `revoke`.

The server's side is imported late, because `join` must work without Linux.
"""

import asyncio
import json
import os
import sys

import click

from deskhand.cli.join_token import NEW_TOKEN, JoinToken
from deskhand.cli.local.output import notice
from deskhand.cli.local.roles import DESKHAND
from deskhand.cli.membership import Membership, keep_membership, read_membership, require_no_other_machine
from deskhand.cli.serve import serve_joined
from deskhand.cli.standing import Standing
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import load_settings

_TOKEN_VARIABLE = "DESKHAND_JOIN_TOKEN"
_data_dir_option = click.option("--data-dir", metavar="DIR", help="Folder for all local state.")
_json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@click.command("join-token")
@click.option("--address", metavar="HOST[:PORT]", help="Where the other machine finds this server's bus.")
@_data_dir_option
@_json_option
def join_token(address: str | None, data_dir: str | None, as_json: bool) -> None:
    """On the server: make the token with which one more machine joins."""
    from deskhand.cli.local.enrolment import enrol

    enrolment = enrol(load_settings({"data_dir": data_dir}), address)
    token, entry = enrolment.token, enrolment.user_entry
    command = f"deskhand computers join {token.encode()}"
    if enrolment.warning:
        notice(enrolment.warning)
    if as_json:
        facts = {"machine": token.machine, "address": token.address, "token": token.encode()}
        click.echo(json.dumps(facts | {"command": command, "nats_user": entry, "warning": enrolment.warning}))
        return
    if entry:
        click.echo("First add this to `authorization.users` of your NATS servers, and reload them:\n")
        click.echo(f"  {json.dumps(entry)}\n")
    click.echo(f"Run this on one machine. It will be {token.machine}, and will dial {token.address}.\n")
    click.echo(f"  {command}\n")
    click.echo(f"Keep the token secret. `deskhand computers revoke {token.machine}` ends it.")


@click.command()
@click.argument("token", required=False, envvar=_TOKEN_VARIABLE)
@click.option("--label", "labels", multiple=True, metavar="LABEL", help="One that tasks can ask for.")
@click.option("--desktops", type=click.IntRange(min=0), help="Sandboxes at once.  [default: 2]")
@click.option("--attach", type=click.Choice(["screen", "shell", "off"]), help="Offer this machine's screen.")
@_data_dir_option
def join(token: str | None, labels: tuple[str, ...], data_dir: str | None, **flags: object) -> None:
    """On another machine: do a server's tasks here, until Ctrl-C.

    TOKEN may be `-` for standard input, or be in DESKHAND_JOIN_TOKEN. It and the flags are kept, so
    later `join` alone is enough.
    """
    given = {name: str(value) for name, value in flags.items() if value is not None}
    given |= {"labels": ",".join(labels)} if labels else {}
    folder = load_settings(given | {"data_dir": data_dir}).data_dir
    before = read_membership(folder)
    chosen = _choose_token(token, before)
    require_no_other_machine(folder, chosen)
    if before is None or before.token != chosen:
        asyncio.run(Standing(chosen).check())  # A token that has never worked is not kept.
    membership = Membership(chosen, (before.flags if before else {}) | given)
    keep_membership(folder, membership)
    if token and os.name == "posix":
        _start_again_without_token(given, str(folder))
    notice(f"This is machine {chosen.machine} of the server at {chosen.address}. Ctrl-C stops it.")
    serve_joined(chosen, membership.settings(given | {"data_dir": str(folder)}))


def _start_again_without_token(given: dict[str, str], data_dir: str) -> None:
    """Any user of this machine can read a command line, for as long as its process runs."""
    flags = [f"--{'label' if name == 'labels' else name}={value}" for name, value in given.items()]
    argv = [*DESKHAND, "computers", "join", f"--data-dir={data_dir}", *flags]
    os.environ.pop(_TOKEN_VARIABLE, None)
    os.execv(argv[0], argv)


def _choose_token(text: str | None, before: Membership | None) -> JoinToken:
    if text is None and before:
        return before.token
    if text == "-" or (text is None and not sys.stdin.isatty()):
        text = click.prompt("Token", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.read()
    if not text:
        raise SetupError(f"This machine has not joined a server. Give it a token from {NEW_TOKEN}.")
    return JoinToken.decode(text)


@click.command()
@click.argument("machine")
@_data_dir_option
@_json_option
def revoke(machine: str, data_dir: str | None, as_json: bool) -> None:
    """On the server: cut a machine off, now and for good."""
    from deskhand.cli.local.enrolment import expel

    expel(load_settings({"data_dir": data_dir}), machine)
    said = f"Machine {machine} is cut off, and its token no longer works."
    click.echo(json.dumps({"machine": machine, "revoked": True}) if as_json else said)


COMMANDS: list[click.Command] = [join_token, join, revoke]
