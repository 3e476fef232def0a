"""Outside MCP servers, and the list of tools that need none."""

import uuid
from contextlib import suppress

from litestar import Controller, delete, get, patch, post

from deskhand.api.guard import UNGUARDED
from deskhand.api.lookup import MAX_PAGE, Cursor, Limit, new_cause, page_of
from deskhand.api.problems import invalid
from deskhand.api.team.lookup import InWorkspace, NameOrId, open_workspace, reach_within, record_at
from deskhand.api.team.server_bodies import NewServer, ServerChange, connection_after
from deskhand.bus.tool_lists import Inquiry, inquire
from deskhand.events.team.records import EVERY
from deskhand.events.team.rights import Caller
from deskhand.events.team.servers import (
    SERVERS,
    Connection,
    Server,
    ServerAdded,
    ServerChanged,
    ServerChecked,
    ServerDeleted,
    ServerEvent,
    ServerView,
    ToolView,
    decide_server,
)
from deskhand.events.views import Page
from deskhand.runtime.errors import Unavailable
from deskhand.store import records, users
from deskhand.store.database import Database
from deskhand.tools.built_in import built_in_tools
from deskhand.tools.names import problem_with_server_name
from deskhand.worker.tasks import Tasks

_USUAL_TIMEOUT_S = 60.0
_WITHHELD = "It could not be used. An admin of all workspaces can see why."


class ServerRoutes(Controller):
    path = "/servers"
    tags = ("Tools",)

    @post(summary="Add an MCP server")
    async def create_server(self, tasks: Tasks, caller: Caller, data: NewServer) -> ServerView:
        caller.require("admin", EVERY)  # It is run on, or reached from, the executor's host.
        if problem := problem_with_server_name(name := data.name.strip()):
            raise invalid("name", problem)
        connection = connection_after(Connection(), data)
        async with tasks.database.locked(records.USING) as database:
            workspace = await _open(database, caller, data.workspace)
            added = ServerAdded(name, workspace, connection, data.timeout_s or _USUAL_TIMEOUT_S)
            return await _change(database, caller, str(uuid.uuid4()), added, [])

    @get(summary="List MCP servers")
    async def list_servers(
        self,
        tasks: Tasks,
        caller: Caller,
        workspace: InWorkspace = None,
        limit: Limit = MAX_PAGE,
        cursor: Cursor = None,
    ) -> Page[ServerView]:
        reach = await reach_within(tasks.database, caller, workspace)
        servers = await records.all_of(tasks.database, SERVERS, reach)
        return page_of([_view(server, caller) for server in servers], limit, cursor)

    @get("/{id:str}", summary="Get an MCP server")
    async def get_server(self, tasks: Tasks, caller: Caller, id: NameOrId) -> ServerView:
        return _view(await record_at(tasks.database, caller, SERVERS, id), caller)

    @patch("/{id:str}", summary="Change how an MCP server is started or reached")
    async def change_server(
        self, tasks: Tasks, caller: Caller, id: NameOrId, data: ServerChange
    ) -> ServerView:
        async with tasks.database.locked(records.REMOVING) as database:
            server = await _to_change(database, caller, id)
            await _open(database, caller, server.workspace)
            connection = connection_after(server.connection, data)
            changed = ServerChanged(connection, data.timeout_s or server.timeout_s)
            return await _change(database, caller, server.id, changed, [])

    @post("/{id:str}/check", status_code=200, summary="Have an executor connect, and list the server's tools")
    async def check_server(self, tasks: Tasks, caller: Caller, id: NameOrId) -> ServerView:
        server = await record_at(tasks.database, caller, SERVERS, id, "admin")
        await _open(tasks.database, caller, server.workspace)
        found = await inquire(tasks.bus, Inquiry("server", server.id))
        return await _change(tasks.database, caller, server.id, ServerChecked(found.tools, found.problem), [])

    @delete("/{id:str}", summary="Delete an MCP server that no bot uses")
    async def delete_server(self, tasks: Tasks, caller: Caller, id: NameOrId) -> None:
        async with tasks.database.locked(records.REMOVING) as database:
            server = await _to_change(database, caller, id)
            in_the_way = await users.of_record(database, caller, server.id)
            await _change(database, caller, server.id, ServerDeleted(), in_the_way)


class ToolRoutes(Controller):
    path = "/tools"
    tags = ("Tools",)

    @get(summary="List the built-in and Python tools that a bot can be given", opt=UNGUARDED)
    async def list_tools(
        self, tasks: Tasks, limit: Limit = MAX_PAGE, cursor: Cursor = None
    ) -> Page[ToolView]:
        tools = built_in_tools()
        with suppress(Unavailable):  # With no executor there are no Python tools.
            tools += (await inquire(tasks.bus, Inquiry("python"))).tools
        return page_of(tools, limit, cursor)


async def _open(database: Database, caller: Caller, workspace: str | None) -> str:
    return EVERY if workspace == EVERY else (await open_workspace(database, caller, workspace, "admin")).id


async def _to_change(database: Database, caller: Caller, name_or_id: str) -> Server:
    server = await record_at(database, caller, SERVERS, name_or_id)
    caller.require("admin", EVERY)
    return server


async def _change(
    database: Database, caller: Caller, server_id: str, event: ServerEvent, in_the_way: list[str]
) -> ServerView:
    def decide(server: Server) -> list[ServerEvent]:
        return decide_server(server, event, in_the_way)

    server = await records.change(database, SERVERS, server_id, decide, caller.actor, new_cause())
    return _view(server, caller)


def _view(server: Server, caller: Caller) -> ServerView:
    sees_all, problem = caller.may("admin", EVERY), server.checked.problem
    return ServerView(
        id=server.id,
        name=server.name,
        workspace=server.workspace,
        transport="http" if server.connection.url else "stdio",
        connection=server.connection if sees_all else None,
        timeout_s=server.timeout_s,
        tools=server.checked.tools,
        problem=problem if sees_all else problem and _WITHHELD,
        checked_at=server.checked_at,
        version=server.version,
        created_at=server.created_at,
        created_by=server.created_by,
    )
