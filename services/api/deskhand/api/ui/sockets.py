"""The page's live feeds. They are WebSockets, since a browser allows only six event streams to a host."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from typing import Annotated, Any, Literal

import msgspec
from litestar import WebSocket, websocket
from litestar.exceptions import NotFoundException, WebSocketDisconnect
from litestar.handlers import WebsocketRouteHandler
from litestar.params import Parameter

from deskhand.api.guard import UNGUARDED
from deskhand.api.live.terminal import printed
from deskhand.api.live.watched import Watched
from deskhand.api.ui.feeds import Message, all_tasks, one_task
from deskhand.bus.tunnels import until_first_ends
from deskhand.events.team.rights import Caller
from deskhand.runtime.errors import Unavailable
from deskhand.worker.tasks import Tasks

_PING_S = 3.0
_DONE, _COME_BACK = 1000, 1013


@websocket("/tasks", opt=UNGUARDED)
async def follow_tasks(socket: WebSocket[Any, Any, Any], tasks: Tasks, caller: Caller) -> None:
    await _serve(socket, all_tasks(tasks, caller))


@websocket("/tasks/{id:str}", opt=UNGUARDED)
async def follow_task(
    socket: WebSocket[Any, Any, Any],
    tasks: Tasks,
    caller: Caller,
    id: str,
    after: Annotated[int, Parameter(ge=0, lt=2**31)] = 0,
) -> None:
    await _serve(socket, one_task(tasks, caller, id, after))


def _terminal(kind: Literal["tasks", "computers"]) -> WebsocketRouteHandler:
    @websocket(f"/{kind}/{{id:str}}/terminal", opt=UNGUARDED)
    async def follow_terminal(
        socket: WebSocket[Any, Any, Any],
        tasks: Tasks,
        caller: Caller,
        id: str,
        after: Annotated[str, Parameter(max_length=40)] = "",
    ) -> None:
        await _serve(socket, _printing(tasks, caller, Watched(kind, id), after))

    return follow_terminal


SOCKETS = [follow_tasks, follow_task, _terminal("tasks"), _terminal("computers")]


async def _printing(tasks: Tasks, caller: Caller, watched: Watched, after: str) -> AsyncGenerator[Message]:
    yield {"type": "ping"}
    with suppress(NotFoundException):
        async with aclosing(printed(tasks, caller, watched, after)) as pieces:
            async for piece in pieces:
                if piece:
                    yield {"type": "printed", "id": piece.id, "stream": piece.stream, "text": piece.text}
    yield {"type": "end"}


async def _serve(socket: WebSocket[Any, Any, Any], feed: AsyncGenerator[Message]) -> None:
    """A feed is asked for more only when the viewer has room for it, so nothing piles up for a slow one."""

    async def pass_on() -> None:
        code = _DONE
        try:
            async with aclosing(feed):
                async for message in feed:
                    await socket.send_text(msgspec.json.encode(message).decode())
        except Unavailable:
            code = _COME_BACK
        await socket.close(code)

    async def ping() -> None:
        while True:
            await asyncio.sleep(_PING_S)
            await socket.send_text('{"type":"ping"}')

    async def until_left() -> None:
        while (await socket.receive())["type"] == "websocket.receive":
            pass

    await socket.accept(next(iter(socket.scope["subprotocols"]), None))
    with suppress(WebSocketDisconnect, OSError):
        await until_first_ends(pass_on(), ping(), until_left())
