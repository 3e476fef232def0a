"""Ends a socket or a streamed answer when the rights that opened it are gone."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from litestar.types import ASGIApp, Receive, Scope, Send

from deskhand.bus.rights import RightsNews
from deskhand.bus.tunnels import until_first_ends
from deskhand.events.team.rights import Caller
from deskhand.runtime.errors import Unavailable

_SIGNED_OUT = {"type": "websocket.close", "code": 4401, "reason": "You are signed out."}
_COME_BACK = {"type": "websocket.close", "code": 1012, "reason": "Your roles have changed. Connect again."}
_END = {"type": "http.response.body", "body": b"", "more_body": False}


class Watch:
    """Of one request. It is made before the credentials are first checked."""

    def __init__(self, news: RightsNews, send: Send) -> None:
        self._news, self._mark, self._send = news, news.mark(), send
        self._is_open = asyncio.Event()  # A request that is still at work is never cut short.
        self._is_event_stream = False
        self._farewell: Any = None

    async def serve(
        self,
        app: ASGIApp,
        scope: Scope,
        receive: Receive,
        caller: Caller,
        ask_again: Callable[[], Awaitable[Caller | None]],
    ) -> None:
        async def run() -> None:
            await app(scope, receive, self._pass_on)

        await until_first_ends(run(), self._until_changed(caller, ask_again, "method" not in scope))
        if self._farewell:
            with suppress(OSError, RuntimeError):  # It has just closed by itself.
                await self._send(self._farewell)

    async def _pass_on(self, message: Any) -> None:
        if message["type"] == "http.response.start":
            self._is_event_stream = any(b"text/event-stream" in value for _, value in message["headers"])
        if message["type"] == "websocket.accept" or message.get("more_body"):
            self._is_open.set()
        await self._send(message)
        if self._is_event_stream:
            self._is_open.set()

    async def _until_changed(
        self, was: Caller, ask_again: Callable[[], Awaitable[Caller | None]], is_socket: bool
    ) -> None:
        await self._is_open.wait()
        while True:
            self._mark = await self._news.after(self._mark)
            try:
                now = await ask_again()
            except Unavailable:
                continue
            if is_socket and now != was:  # Also for more rights, since a feed would have more to show.
                self._farewell = _COME_BACK if now else _SIGNED_OUT
                return
            if now is None or not now.covers(was):
                self._farewell = _END if self._is_event_stream else None  # A cut download must look cut.
                return
