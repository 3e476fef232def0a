"""The same live routes for a task and for a named computer."""

import time
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from litestar import Router, WebSocket, get, post, websocket
from litestar.params import Parameter
from litestar.response import Stream
from msgspec import Struct

from deskhand.api.guard import UNGUARDED
from deskhand.api.live.passes import Pass, Passes
from deskhand.api.live.screen import ScreenView
from deskhand.api.live.terminal import printed_events
from deskhand.api.live.watched import Watched
from deskhand.api.lookup import MAX_PAGE, Cursor, Limit, page_of
from deskhand.events.team.rights import Caller
from deskhand.events.views import Page
from deskhand.worker.tasks import Tasks

Id = Annotated[str, Parameter(description="The id, or a computer's name.")]
LastId = Annotated[str, Parameter(header="Last-Event-ID", max_length=40, description="Go on after this one.")]
Port = Annotated[int, Parameter(ge=1, le=65535, description="A port inside the sandbox.")]
Lifetime = Annotated[int, Parameter(ge=1, le=7 * 86400, description="How long the link works.")]


class PortView(Struct, frozen=True):
    port: int


class PreviewView(Struct, frozen=True):
    url: str
    expires_at: datetime


def live_routes(kind: Literal["tasks", "computers"]) -> Router:
    one = kind.removesuffix("s")

    @websocket("/screen", opt=UNGUARDED)
    async def screen(socket: WebSocket[Any, Any, Any], tasks: Tasks, caller: Caller, id: Id) -> None:
        await ScreenView(tasks, caller, Watched(kind, id), socket).serve()

    @get(
        "/terminal",
        media_type="text/event-stream",
        operation_id=f"follow_{one}_terminal",
        summary="Follow what its commands print",
    )
    async def terminal(tasks: Tasks, caller: Caller, id: Id, last: LastId = "") -> Stream:
        await Watched(kind, id).seat(tasks, caller)
        headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
        events = printed_events(tasks, caller, Watched(kind, id), last)
        return Stream(events, media_type="text/event-stream", headers=headers)

    @get("/ports", operation_id=f"list_{one}_ports", summary="List the ports that its programs listen on")
    async def ports(
        tasks: Tasks, caller: Caller, id: Id, limit: Limit = MAX_PAGE, cursor: Cursor = None
    ) -> Page[PortView]:
        return page_of(
            [PortView(port) for port in await Watched(kind, id).ports(tasks, caller)], limit, cursor
        )

    @post("/ports/{port:int}/preview", operation_id=f"preview_{one}_port", summary="Make a link to a port")
    async def preview(
        tasks: Tasks, caller: Caller, passes: Passes, id: Id, port: Port, expires_in_s: Lifetime = 3600
    ) -> PreviewView:
        seat = await Watched(kind, id).seat_now(tasks, caller)
        watched = Watched(kind, id if kind == "tasks" else seat.computer)  # A name may pass to another.
        pass_ = Pass(watched, port, int(time.time()) + expires_in_s, caller.actor)
        return PreviewView(passes.link(pass_), datetime.fromtimestamp(pass_.expires, UTC))

    return Router(f"/{kind}/{{id:str}}", route_handlers=[screen, terminal, ports, preview], tags=["Live"])
