"""From a request about an MCP server to its connection."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from msgspec import Meta
from msgspec.structs import replace

from deskhand.api.bodies import Body, Name
from deskhand.api.problems import invalid
from deskhand.events.team.servers import Connection
from deskhand.tools.credentials import plain_credential_in

_Text = Annotated[str, Meta(max_length=10_000)]
_Named = Annotated[dict[str, _Text], Meta(max_length=100)]


class ServerChange(Body, frozen=True, kw_only=True):
    """A field that is given replaces what was there."""

    command: _Text | None = None
    args: Annotated[list[_Text], Meta(max_length=100)] | None = None
    env: _Named | None = None
    cwd: _Text | None = None
    url: _Text | None = None
    headers: _Named | None = None
    timeout_s: Annotated[float, Meta(gt=0, le=3600)] | None = None


class NewServer(ServerChange, frozen=True, kw_only=True):
    name: str
    workspace: Name | None = None  # "*" is all of them.


def connection_after(was: Connection, data: ServerChange) -> Connection:
    if (data.url and was.command) or (data.command and was.url):
        was = Connection()
    texts = {"command": data.command, "cwd": data.cwd, "url": data.url}
    lists = {
        "args": None if data.args is None else tuple(data.args),
        "env": data.env,
        "headers": data.headers,
    }
    connection = replace(
        was,
        **{name: text.strip() or None for name, text in texts.items() if text is not None},
        **{name: value for name, value in lists.items() if value is not None},
    )
    if bool(connection.command) == bool(connection.url):
        raise invalid("command", "give either `command`, a program to start, or `url`, an address to reach.")
    _check_url(connection) if connection.url else _check_command(connection)
    if field := plain_credential_in(connection):
        raise invalid(
            field,
            "it looks like a credential, which the log would keep for ever. "
            "Store it with `deskhand secrets set NAME`, and write {{secret:NAME}} in its place.",
        )
    return connection


def _check_command(connection: Connection) -> None:
    if connection.headers:
        raise invalid("headers", "they go with `url`. A command takes `env`.")
    if connection.cwd and not connection.cwd.startswith("/"):
        raise invalid("cwd", "give a whole path on the executor's host, such as /srv/tools.")
    if not all(re.fullmatch(r"[\w.-]{1,200}", name) for name in connection.env):
        raise invalid("env", "a variable's name is letters, digits and _, such as API_TOKEN.")


def _check_url(connection: Connection) -> None:
    if connection.args or connection.env or connection.cwd:
        raise invalid("url", "`args`, `env` and `cwd` go with `command`. A URL takes `headers`.")
    if not _is_web_address(connection.url or ""):
        raise invalid("url", "give an address such as https://tools.example.com/mcp.")
    for name, value in connection.headers.items():
        if not (re.fullmatch(r"[A-Za-z0-9_.-]{1,200}", name) and re.fullmatch(r"[ -~]*", value)):
            raise invalid("headers", "each is a name such as X-Team, and one line of ASCII text.")


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
