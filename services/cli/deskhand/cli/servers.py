"""`deskhand servers`: outside MCP servers."""

import os
import re
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from deskhand.cli.server_file import Unfit, fields_of, name_for, read_entries
from deskhand.cli.session import connected, json_option, print_json
from deskhand.cli.text_options import Command
from deskhand.cli.wording import one_line, printable
from deskhand.client import ApiError, Client, ServerView, ToolView

name_argument = click.argument("name")
workspace_option = click.option("--workspace", metavar="NAME", help="The one that it serves, or '*' for all.")


def _connection_options(command: Command) -> Command:
    for option in reversed(
        [
            name_argument,
            click.argument("program", metavar="[-- COMMAND [ARG]...]", nargs=-1),
            click.option("--env", multiple=True, metavar="NAME=VALUE", help="For the command. Repeatable."),
            click.option("--cwd", metavar="FOLDER", help="Where it starts.  [default: an empty folder]"),
            click.option("--url", help="Its streamable HTTP address, in place of a command."),
            click.option("--header", "headers", multiple=True, metavar="'NAME: VALUE'", help="Repeatable."),
            click.option(
                "--timeout", "timeout_s", type=float, metavar="SECONDS", help="For a call; 60 if new."
            ),
            json_option,
        ]
    ):
        command = option(command)
    return command


@click.group()
def servers() -> None:
    """Add MCP servers, whose tools bots can use."""


@servers.command()
@_connection_options
@workspace_option
def add(name: str, as_json: bool, **options: Any) -> None:
    """Add a server. Write {{secret:NAME}} wherever a credential goes."""
    fields = _fields(**options)
    with connected() as client:
        server = client.servers.create(name, **fields)
    print_json(server) if as_json else click.echo(
        f"Added. Try it with `deskhand servers check {server.name}`."
    )


@servers.command("set")
@_connection_options
def set_(name: str, as_json: bool, **options: Any) -> None:
    """Change a server. A list that is given replaces the old one, and "" empties it."""
    fields = _fields(**options)
    with connected() as client:
        server = client.servers.change(name, **fields)
        print_json(server) if as_json else click.echo(_lines(client, [server]))


@servers.command("list")
@workspace_option
@json_option
def list_(workspace: str | None, as_json: bool) -> None:
    """List servers."""
    with connected() as client:
        found = list(client.servers.list(workspace=workspace))
        print_json(found) if as_json else click.echo(_lines(client, found) or "No servers.")


@servers.command()
@name_argument
@json_option
def check(name: str, as_json: bool) -> None:
    """Connect and list a server's tools. Exits 1 if it cannot be used."""
    with connected(workers=True) as client:
        server = client.servers.check(name)
    told = printable(server.problem or "") or _tool_lines(server.tools) or "It answers, and has no tools."
    print_json(server) if as_json else click.echo(told)
    sys.exit(1 if server.problem else 0)


@servers.command()
@json_option
def tools(as_json: bool) -> None:
    """List the built-in and Python tools, which need no server."""
    with connected(workers=True) as client:
        found = list(client.servers.tools())
    print_json(found) if as_json else click.echo(_tool_lines(found))


@servers.command()
@name_argument
def delete(name: str) -> None:
    """Delete a server that no bot uses."""
    with connected() as client:
        client.servers.delete(name)
    click.echo(f"Deleted {printable(name)}.")


@servers.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@workspace_option
@json_option
def import_(file: Path, workspace: str | None, as_json: bool) -> None:
    """Add the servers of an {"mcpServers": ...} file. Exits 1 if any cannot be added."""
    entries, added, has_failed = read_entries(file), [], False
    with connected() as client:
        for key, entry in entries.items():
            try:
                if (fields := fields_of(entry)) is None:
                    click.echo(f"Skipped {one_line(key)}: it is disabled.", err=True)
                else:
                    added.append(client.servers.create(name_for(key), workspace=workspace, **fields))
            except (Unfit, ApiError) as error:
                if isinstance(error, ApiError) and error.status not in (400, 409):
                    raise
                click.echo(f"Not added: {one_line(key)}: {printable(str(error))}", err=True)
                has_failed = True
        print_json(added) if as_json else click.echo(_lines(client, added) or "None was added.")
    sys.exit(1 if has_failed else 0)


def _fields(
    program: tuple[str, ...], env: tuple[str, ...], headers: tuple[str, ...], **rest: Any
) -> dict[str, Any]:
    if program and re.match(r"https?://", program[0]):
        raise click.UsageError("Give an address with --url.")
    if program:  # It starts in another folder.
        command = os.path.abspath(program[0]) if program[0].startswith(("./", "../")) else program[0]
        rest |= {"command": command, "args": program[1:]}
    return rest | {"env": _pairs("--env", env, "="), "headers": _pairs("--header", headers, ":")}


def _pairs(flag: str, given: tuple[str, ...], between: str) -> dict[str, str] | None:
    parts = [each.partition(between) for each in given if each]
    if not all(found for _, found, _ in parts):
        raise click.UsageError(f"Write {flag} as NAME{between}VALUE.")
    return {name.strip(): value.strip() for name, _, value in parts} if given else None


def _lines(client: Client, found: list[ServerView]) -> str:
    places = {"*": "all workspaces"} | {each.id: each.name for each in client.workspaces.list()}
    return "\n".join(_line(server, places.get(server.workspace, server.workspace)) for server in found)


def _line(server: ServerView, place: str) -> str:
    how, state = server.connection, "fails" if server.problem else f"{len(server.tools)} tools"
    where = how.url or shlex.join([how.command or "", *how.args]) if how else server.transport
    state = state if server.checked_at else "not checked"
    return f"{server.name:20}  {one_line(place):16}  {state:11}  {one_line(where)}"


def _tool_lines(found: Iterable[ToolView]) -> str:
    return "\n".join(f"{tool.name:30}  {one_line(tool.problem or tool.description)}" for tool in found)
