"""A Socket.IO server whose clients are callers, each served for as long as it keeps its rights."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import Any

import socketio
import structlog
from litestar import asgi
from litestar.handlers import ASGIRouteHandler
from litestar.types import Receive, Scope, Send

from deskhand.bus.rights import RightsNews
from deskhand.bus.tunnels import until_first_ends
from deskhand.events.team.rights import Caller
from deskhand.runtime.draining import DRAIN
from deskhand.runtime.errors import Unavailable

IDENTIFY = "identify"  # In a scope: from the token in `auth`, which may be empty, to the caller or None.

_NO_TOKEN = 'Send the token, as `auth: {token: "TOKEN"}` or in the header `Authorization: Bearer TOKEN`.'
_TO_CONNECT_S, _MOST_STRANGERS, _MOST_UNREAD, _MOST_UNSENT = 10.0, 100, 1000, 16

log = structlog.get_logger()


@dataclass
class Client:
    caller: Caller
    emit: Callable[..., Awaitable[None]]  # An event and its arguments. It waits while the client lags.
    ask_again: Callable[[], Awaitable[Caller | None]]
    # Each event that it has sent, with its arguments and when it came.
    heard: asyncio.Queue[tuple[str, tuple[Any, ...], datetime]] = field(default_factory=asyncio.Queue)


class Sockets:
    def __init__(
        self, serve: Callable[[Client], Coroutine[Any, Any, None]], news: RightsNews, most: int
    ) -> None:
        self._serve, self._news, self._most = serve, news, most
        self._clients: dict[str, asyncio.Future[Client]] = {}  # By Engine.IO's id.
        self._attending: dict[str, asyncio.Task[None]] = {}
        self._server = server = socketio.AsyncServer(
            async_mode="asgi",
            async_handlers=False,
            cors_allowed_origins=[],  # The gateway has checked the origin.
            http_compression=False,
            max_http_buffer_size=64 * 1024,
        )
        server.on("connect", self._admit)
        server.on("*", self._hear)
        server.eio.on("connect", self._around(server.eio.handlers["connect"], self._opened))
        server.eio.on("disconnect", self._around(server.eio.handlers["disconnect"], self._closed))

    def route(self, *paths: str) -> ASGIRouteHandler:
        @asgi([*paths], copy_scope=True)
        async def socket_io(scope: Scope, receive: Receive, send: Send) -> None:
            await self._server.handle_request(scope, receive, send)

        return socket_io

    @staticmethod
    def _around(theirs: Any, ours: Callable[[str], bool]) -> Any:
        async def handle(connection: str, detail: object) -> Any:
            return await theirs(connection, detail) if ours(connection) else False

        return handle

    def _opened(self, connection: str) -> bool:
        strangers = sum(not client.done() for client in self._clients.values())
        if strangers >= _MOST_STRANGERS or len(self._clients) >= self._most or DRAIN.has_begun:
            return False
        self._clients[connection] = asyncio.get_running_loop().create_future()
        self._attending[connection] = asyncio.create_task(self._attend(connection))
        return True

    def _closed(self, connection: str) -> bool:
        self._clients.pop(connection, None)
        if (attending := self._attending.pop(connection, None)) and attending is not asyncio.current_task():
            attending.cancel()
        return True

    async def _admit(self, sid: str, environ: dict[str, Any], auth: object = None) -> None:
        token = auth.get("token") if isinstance(auth, dict) else None
        token = token.removeprefix("Bearer ").strip() if isinstance(token, str) else ""
        identify = partial(environ["asgi.scope"][IDENTIFY], token)
        connection = self._server.manager.eio_sid_from_sid(sid, "/")
        try:
            caller = await identify()
        except Unavailable:
            raise socketio.exceptions.ConnectionRefusedError("The database is out of reach.") from None
        if caller is None or (awaited := self._clients.get(connection)) is None or awaited.done():
            raise socketio.exceptions.ConnectionRefusedError(_NO_TOKEN)
        awaited.set_result(Client(caller, partial(self._emit, connection, sid), identify))

    async def _hear(self, event: str, sid: str, *arguments: Any) -> None:
        awaited = self._clients.get(self._server.manager.eio_sid_from_sid(sid, "/"))
        if awaited and awaited.done() and (heard := awaited.result().heard).qsize() < _MOST_UNREAD:
            heard.put_nowait((event, arguments, datetime.now(UTC)))

    async def _emit(self, connection: str, sid: str, event: str, *arguments: Any) -> None:
        await self._server.emit(event, arguments, to=sid)
        if (socket := self._server.eio.sockets.get(connection)) and socket.queue.qsize() > _MOST_UNSENT:
            await socket.queue.join()

    async def _attend(self, connection: str) -> None:
        """Closing the transport, unlike a Socket.IO disconnect, makes a client connect again."""
        try:
            with suppress(TimeoutError, Unavailable):
                await until_first_ends(self._serve_once_admitted(connection), DRAIN.beginning())
        except Exception:
            log.exception("socket_crashed")
        if socket := self._server.eio.sockets.get(connection):
            await socket.close(wait=False)
            socket.queue.put_nowait(None)  # Only this closes a WebSocket.

    async def _serve_once_admitted(self, connection: str) -> None:
        mark = self._news.mark()
        client = await asyncio.wait_for(asyncio.shield(self._clients[connection]), _TO_CONNECT_S)
        await until_first_ends(self._serve(client), self._until_rights_change(client, mark))

    async def _until_rights_change(self, client: Client, mark: asyncio.Event) -> None:
        while True:
            mark = await self._news.after(mark)
            with suppress(Unavailable):
                if await client.ask_again() != client.caller:
                    return
