"""The desktop daemon's routes."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any

from litestar import Request, Response, WebSocket, get, post, websocket
from litestar.params import Parameter
from litestar.response import Redirect
from litestar.types import ASGIApp, ControllerRouterHandler

from deskhand.bytebot.bodies import fields_of
from deskhand.bytebot.desktop.actions import as_refusals, carry_out
from deskhand.bytebot.desktop.computer import NAME, SharedComputer
from deskhand.bytebot.desktop.requests import request_in
from deskhand.bytebot.desktop.tracking import Tracking
from deskhand.bytebot.errors import Refusal, respond_to_refusal
from deskhand.events.team.rights import Caller
from deskhand.runtime.settings import Settings

if TYPE_CHECKING:
    from deskhand.bytebot.desktop.transports import Transports

# Shows the computer until the viewer leaves. The last says whether its holder's callers may drive just now.
ShowScreen = Callable[[WebSocket[Any, Any, Any], Caller, str, Callable[[], bool]], Awaitable[None]]


class DesktopRoutes:
    def __init__(self, shared: SharedComputer, show_screen: ShowScreen) -> None:
        self._shared, self._show_screen, self.tracking = shared, show_screen, Tracking(shared)

    def on_either_port(self, screen_path: str) -> list[ControllerRouterHandler]:
        @post("/computer-use")
        async def computer_use(request: Request[Any, Any, Any], caller: Caller) -> Response[dict[str, Any]]:
            try:
                reply = await carry_out(self._shared, caller, request_in(await fields_of(request)))
            except Refusal as refusal:
                told = respond_to_refusal(request, refusal).content
                reply = {"success": False, "error": told["message"]} | told
            return Response(reply, status_code=reply.get("statusCode", 201))

        @websocket(screen_path)
        async def websockify(socket: WebSocket[Any, Any, Any], caller: Caller) -> None:
            await self._start_if_possible(caller)
            await self._show_screen(socket, caller, NAME, lambda: self.tracking.is_on)

        return [computer_use, websockify]

    def on_its_own_port(self) -> list[ControllerRouterHandler]:
        @post("/input-tracking/start")
        async def start_tracking(caller: Caller) -> dict[str, str]:
            with as_refusals():
                await self.tracking.start(caller)
            return {"status": "started"}

        @post("/input-tracking/stop")
        async def stop_tracking(caller: Caller) -> dict[str, str]:
            await self.tracking.stop(caller)
            return {"status": "stopped"}

        @get(["/vnc", "/novnc/{rest:path}"])
        async def vnc(request: Request[Any, Any, Any], caller: Caller, settings: Settings) -> Redirect:
            await self._start_if_possible(caller)
            host = request.headers["host"].removesuffix(f":{request.url.port}")
            gateway = settings.server_url if settings.url else f"http://{host}:{settings.port}"
            return Redirect(f"{gateway}/ui/computers/{NAME}")

        return [*self.on_either_port("/websockify"), start_tracking, stop_tracking, vnc, *self._mcp_routes()]

    def _mcp_routes(self) -> list[ControllerRouterHandler]:
        @post("/mcp", status_code=200)
        async def exchange(request: Request[Any, Any, Any], caller: Caller) -> ASGIApp:
            return (await self._mcp()).exchange(caller, await request.body())

        @get("/mcp")
        async def stream(caller: Caller) -> ASGIApp:
            return (await self._mcp()).stream(caller)

        @post("/messages", status_code=202)
        async def message(
            request: Request[Any, Any, Any],
            caller: Caller,
            session: Annotated[str, Parameter(query="sessionId")],
        ) -> str:
            await (await self._mcp()).post(caller, session, await request.body())
            return "Accepted"

        return [exchange, stream, message]

    async def _start_if_possible(self, caller: Caller) -> None:
        """For a view, which says itself why there is nothing to see."""
        if caller.reach() != []:
            with suppress(Refusal), as_refusals():
                await self._shared.started(caller)

    async def _mcp(self) -> "Transports":
        await asyncio.to_thread(import_module, "deskhand.bytebot.desktop.transports")  # It is slow to load.
        return self._transports

    @cached_property
    def _transports(self) -> "Transports":
        from deskhand.bytebot.desktop.transports import Transports

        return Transports(self._shared)
