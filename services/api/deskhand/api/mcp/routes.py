"""The two endpoints. They keep no session, so any gateway can answer any request."""

import asyncio
from importlib import import_module
from typing import Annotated, Any

from litestar import Request, Router, post
from litestar.params import Parameter
from litestar.types import ASGIApp

from deskhand.api.fleet_views import view_of
from deskhand.api.mcp.computer_tools import ComputerTools
from deskhand.api.mcp.own_api import OwnApi
from deskhand.api.mcp.task_tools import TaskTools
from deskhand.api.mcp.tools import Toolbox
from deskhand.api.remote_control import Screens
from deskhand.events.team.rights import Caller
from deskhand.worker.tasks import Tasks

_SPEAKS = "MCP over streamable HTTP: the body is one JSON-RPC message."


def mcp_routes() -> Router:
    screens: Screens = {}

    @post("/mcp", status_code=200, summary="Create and follow tasks over MCP", description=_SPEAKS)
    async def serve_task_tools(request: Request[Any, Any, Any], tasks: Tasks, caller: Caller) -> ASGIApp:
        # The guard lets in whoever a handler takes as `caller`. Each tool's own route is then the judge.
        return await _exchange(request, TaskTools(tasks, OwnApi(request)))

    @post("/computers/{id:str}/mcp", status_code=200, summary="Work a computer over MCP", description=_SPEAKS)
    async def serve_computer_tools(
        request: Request[Any, Any, Any],
        tasks: Tasks,
        caller: Caller,
        id: Annotated[str, Parameter(description="The computer's id or name.")],
    ) -> ASGIApp:
        computer = await view_of(tasks.database, id)
        return await _exchange(request, ComputerTools(tasks, caller, computer, screens))

    return Router("/", route_handlers=[serve_task_tools, serve_computer_tools], tags=["MCP"])


async def _exchange(request: Request[Any, Any, Any], toolbox: Toolbox) -> ASGIApp:
    # The package is slow to import, and other requests must not wait for that.
    await asyncio.to_thread(import_module, "deskhand.api.mcp.transport")
    from deskhand.api.mcp.transport import Exchange

    return Exchange(request, await request.body(), toolbox)
