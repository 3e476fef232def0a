"""`deskhand secrets`. A value never comes as an argument, which other users and the history would see."""

import sys

import click

from deskhand.cli.session import connected, json_option, print_json
from deskhand.cli.wording import one_line, printable
from deskhand.client import SecretView
from deskhand.runtime.saved import decode_saved

_MOST_BYTES = 2**20

workspace_option = click.option("--workspace", help="Its name or id, or '*' for those that all share.")


@click.group()
def secrets() -> None:
    """Keep passwords and keys that tasks can use and models never see."""


@secrets.command("set", context_settings={"allow_extra_args": True})
@click.argument("name")
@click.option("--description", help="What it is for. Models read this.")
@workspace_option
@click.option("--site", "sites", multiple=True, help="Only type it, and only on this host. Repeatable.")
@click.option("--anywhere", is_flag=True, help="Drop the sites that it has.")
@click.option("--keep-value", is_flag=True, help="Change only its description or sites.")
@json_option
def set_(
    name: str,
    description: str | None,
    workspace: str | None,
    sites: tuple[str, ...],
    anywhere: bool,
    keep_value: bool,
    as_json: bool,
) -> None:
    """Set a secret. Its value is asked for, or read from standard input."""
    if click.get_current_context().args or "=" in name:
        raise click.UsageError("Give only the name. The value is asked for, or read from standard input.")
    if sites and anywhere:
        raise click.UsageError("Give --site or --anywhere, not both.")
    value = None if keep_value else _read_value(name)
    with connected() as client:
        where = () if anywhere else sites or None
        secret = client.secrets.set(name, value, description=description, workspace=workspace, sites=where)
    print_json(secret) if as_json else click.echo(f"Set {secret.name}.")


@secrets.command("list")
@workspace_option
@json_option
def list_(workspace: str | None, as_json: bool) -> None:
    """List secrets, without their values."""
    with connected() as client:
        found = list(client.secrets.list(workspace=workspace))
        places = {each.id: each.name for each in client.workspaces.list()}
    lines = [_line(each, places.get(each.workspace, each.workspace)) for each in found]
    print_json(found) if as_json else click.echo("\n".join(lines) or "No secrets.")


@secrets.command()
@click.argument("name")
@workspace_option
@json_option
def delete(name: str, workspace: str | None, as_json: bool) -> None:
    """Delete a secret. Its value is no longer masked."""
    with connected() as client:
        client.secrets.delete(name, workspace=workspace)
    print_json({"deleted": name}) if as_json else click.echo(f"Deleted {printable(name)}.")


def _read_value(name: str) -> str:
    if sys.stdin.isatty():
        return str(click.prompt(f"Value of {printable(name)}", hide_input=True, err=True))
    text = decode_saved(sys.stdin.buffer.read(_MOST_BYTES))
    # `echo` ends its one line, which is no part of a password. A key's last line needs its end.
    return text if "\n" in text.rstrip("\n") else text.rstrip("\n")


def _line(secret: SecretView, place: str) -> str:
    sites = f"only on {', '.join(secret.sites)}" if secret.sites else ""
    parts = (f"{secret.name:24}", f"{one_line(place):16}", f"{secret.set_at:%Y-%m-%d}", sites)
    return "  ".join(filter(None, (*parts, one_line(secret.description))))
