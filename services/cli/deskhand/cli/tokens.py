"""`deskhand tokens`: who may use deskhand, and as what."""

from collections.abc import Callable, Mapping
from itertools import islice
from typing import Any, get_args

import click

from deskhand.cli.session import connected, json_option, print_json
from deskhand.cli.text_options import Command
from deskhand.cli.wording import moment, one_line, printable
from deskhand.client import ChangeView, Client, TokenView
from deskhand.events.team.records import EVERY
from deskhand.events.team.rights import Level
from deskhand.events.values import DEFAULT

_NONE = "none"
Grants = tuple[tuple[str, str], ...]


class _Grant(click.ParamType[tuple[str, str]]):
    name = "[WORKSPACE=]ROLE"

    def __init__(self, *roles: str) -> None:
        self._roles = roles

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[str, str]:
        workspace, _, role = (part.strip() for part in str(value).rpartition("="))
        if role.lower() not in self._roles:
            self.fail(
                f"give one of {', '.join(self._roles)}, as in sales=operator or '*=viewer'.", param, ctx
            )
        return workspace or DEFAULT, role.lower()


def _role_option(*more: str, required: bool = True) -> Callable[[Command], Command]:
    told = f"{', '.join([*get_args(Level), *more])}. * is all workspaces; left out, the default one."
    kind = _Grant(*get_args(Level), *more)
    return click.option("--role", "grants", type=kind, multiple=True, required=required, help=told)


name_argument = click.argument("name")
workspace_option = click.option("--workspace", metavar="NAME", help="Only those of this one.")


@click.group()
def tokens() -> None:
    """Invite people, and make and revoke tokens."""


@tokens.command()
@name_argument
@_role_option()
@json_option
def create(name: str, grants: Grants, as_json: bool) -> None:
    """Make a token for a program, and print it this once. --role is repeatable."""
    with connected() as client:
        issued = client.tokens.create(name, dict(grants))
    print_json(issued) if as_json else click.echo(issued.token)
    click.echo("Keep it now: it cannot be shown again. Commands take it as DESKHAND_TOKEN.", err=True)


@tokens.command()
@name_argument
@_role_option(required=False)
@json_option
def invite(name: str, grants: Grants, as_json: bool) -> None:
    """Print a link that signs a person in once. Without --role, a fresh one for a known person."""
    with connected() as client:
        invitation = client.tokens.invite(name, dict(grants))
    print_json(invitation) if as_json else click.echo(invitation.url)
    click.echo(f"It works once, until {moment(invitation.expires_at)}, while deskhand is up.", err=True)


@tokens.command("list")
@workspace_option
@click.option("--revoked", is_flag=True, help="Also those that are revoked.")
@json_option
def list_(workspace: str | None, revoked: bool, as_json: bool) -> None:
    """List the people and tokens of the workspaces that you administer."""
    with connected() as client:
        found, names = list(client.tokens.list(workspace=workspace, revoked=revoked)), _names(client)
    lines = [_line(each, names) for each in found]
    print_json(found) if as_json else click.echo("\n".join(lines) or "No people or tokens.")


@tokens.command("set")
@name_argument
@_role_option(_NONE)
@json_option
def set_(name: str, grants: Grants, as_json: bool) -> None:
    """Give a role, or take one away with WORKSPACE=none. Its other roles stay."""
    with connected() as client:
        given = {each if each == EVERY else client.workspaces.get(each).id: role for each, role in grants}
        roles = {**client.tokens.get(name).roles, **given}
        token = client.tokens.change(name, {each: role for each, role in roles.items() if role != _NONE})
        print_json(token) if as_json else click.echo(_line(token, _names(client)))


@tokens.command()
@name_argument
@json_option
def revoke(name: str, as_json: bool) -> None:
    """End a token or a person's access, at once and for good."""
    with connected() as client:
        client.tokens.revoke(name)
    print_json({"revoked": name}) if as_json else click.echo(f"Revoked {printable(name)}.")


@tokens.command()
@json_option
def me(as_json: bool) -> None:
    """Say who you are, and your roles."""
    with connected() as client:
        you = client.me()
        print_json(you) if as_json else click.echo(
            f"{one_line(you.name)}  {_roles(you.roles, _names(client))}"
        )


@tokens.command()
@workspace_option
@click.option("--limit", type=click.IntRange(min=1), default=50, show_default=True)
@json_option
def changes(workspace: str | None, limit: int, as_json: bool) -> None:
    """List who changed what, outside tasks, newest first."""
    with connected() as client:
        found = list(islice(client.tokens.changes(workspace=workspace), limit))
    print_json(found) if as_json else click.echo("\n".join(map(_change_line, found)) or "No changes.")


def _names(client: Client) -> dict[str, str]:
    return {workspace.id: workspace.name for workspace in client.workspaces.list()}


def _roles(roles: Mapping[str, str], names: dict[str, str]) -> str:
    return ", ".join(f"{one_line(names.get(each, each))}={role}" for each, role in roles.items())


def _line(token: TokenView, names: dict[str, str]) -> str:
    kind = "revoked" if token.revoked else "person" if token.invited else "token"
    return f"{one_line(token.name):20}  {kind:7}  {_roles(token.roles, names)}"


def _change_line(change: ChangeView) -> str:
    what = f"{change.type.replace('_', ' ')}: {one_line(change.name or change.id)}"
    return f"{moment(change.at)}  {one_line(change.actor):20}  {what}"
