"""An outside MCP server, whose tools bots can be given."""

from datetime import datetime
from typing import Literal, assert_never

from msgspec import Struct
from msgspec.structs import replace

from deskhand.events.team.records import Record, Stream, require_unused


class Connection(Struct, frozen=True):
    """A command or a URL. Texts hold {{secret:NAME}} where a credential goes."""

    command: str | None = None
    args: tuple[str, ...] = ()
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str | None = None
    headers: dict[str, str] = {}


class ToolView(Struct, frozen=True):
    name: str  # As the model, a bot's `tools` and approval rules name it.
    description: str
    kind: Literal["built_in", "python", "server"]
    problem: str | None = None  # Why a Python tool does not load.


class ServerAdded(Struct, frozen=True, tag="server_added"):
    name: str
    workspace: str
    connection: Connection
    timeout_s: float


class ServerChanged(Struct, frozen=True, tag="server_changed"):
    connection: Connection
    timeout_s: float


class ServerChecked(Struct, frozen=True, tag="server_checked"):
    tools: tuple[ToolView, ...] = ()
    problem: str | None = None


class ServerDeleted(Struct, frozen=True, tag="server_deleted"):
    pass


ServerEvent = ServerAdded | ServerChanged | ServerChecked | ServerDeleted


class Server(Record, frozen=True, kw_only=True):
    """It keeps its name, since approval rules name its tools by it."""

    connection: Connection = Connection()
    timeout_s: float = 60.0
    checked: ServerChecked = ServerChecked()
    checked_at: datetime | None = None


class ServerView(Struct, frozen=True):
    id: str
    name: str
    workspace: str
    transport: Literal["stdio", "http"]
    connection: Connection | None  # None unless the caller is an admin of all workspaces.
    timeout_s: float
    tools: tuple[ToolView, ...]  # As of the last check.
    problem: str | None  # Why the last check failed.
    checked_at: datetime | None
    version: int
    created_at: datetime
    created_by: str


def evolve_server(server: Server, event: ServerEvent) -> Server:
    match event:
        case ServerAdded(name, workspace, connection, timeout_s):
            return replace(server, name=name, workspace=workspace, connection=connection, timeout_s=timeout_s)
        case ServerChanged(connection, timeout_s):
            if connection != server.connection:
                server = replace(server, checked=ServerChecked(), checked_at=None)
            return replace(server, connection=connection, timeout_s=timeout_s)
        case ServerChecked():
            return replace(server, checked=event, checked_at=server.updated_at)
        case ServerDeleted():
            return replace(server, deleted=True)
        case _:
            assert_never(event)


def decide_server(server: Server, event: ServerEvent, users: list[str]) -> list[ServerEvent]:
    if isinstance(event, ServerDeleted):
        require_unused(f"The server {server.name} cannot be deleted", users)
    is_news = isinstance(event, ServerChecked) or evolve_server(server, event) != server
    return [event] if is_news and not server.deleted else []


SERVERS: Stream[Server, ServerEvent] = Stream("server", Server, ServerEvent, evolve_server)
