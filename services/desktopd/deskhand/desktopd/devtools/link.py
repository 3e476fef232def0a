"""Calls and events on one DevTools connection. The browser is the task's, so nothing it says is trusted."""

import asyncio
import itertools
import json
import logging
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from deskhand.desktopd.clock import Clock
from deskhand.desktopd.guest.wire import Failure

T = TypeVar("T")

GONE = "The browser has closed or crashed. Start it again with browser_open."
_MAX_MESSAGE_BYTES = 32 * 2**20
_SILENT = logging.Logger("devtools", logging.CRITICAL)  # At debug level, websockets logs what pages hold.


class Rejected(Failure):
    """The browser answered with an error, most often because the page changed under the call."""


class Crashed(Failure):
    """The browser or the page is no longer there."""


class Unanswered(Failure):
    """The wait for an answer ended first."""


class Message(msgspec.Struct, rename={"channel": "sessionId"}):
    id: int | None = None
    result: Any = None
    error: Any = None
    method: str = ""
    params: Any = None
    channel: str | None = None  # The tab or frame that it is about.


class Link:
    def __init__(self, connection: ClientConnection, clock: Clock) -> None:
        self._connection, self._clock = connection, clock
        self._ids = itertools.count(1)
        self._outbox: asyncio.Queue[str] = asyncio.Queue()
        self._awaited: dict[int, Callable[[Message], None]] = {}
        self.closed = asyncio.Event()
        self.on_event: Callable[[Message], None] = lambda _: None
        self._pumps = [asyncio.create_task(self._read()), asyncio.create_task(self._write())]

    @classmethod
    async def over(cls, connection: socket.socket, path: str, clock: Clock, limit_s: float) -> "Link":
        try:
            opened = await connect(
                f"ws://localhost/{path.lstrip('/')}",
                sock=connection,
                proxy=None,
                compression=None,
                open_timeout=limit_s,
                ping_interval=None,
                max_size=_MAX_MESSAGE_BYTES,
                logger=_SILENT,
            )
        except (OSError, ValueError, WebSocketException):
            connection.close()
            raise Unanswered("The browser does not answer.") from None
        return cls(opened, clock)

    def post(
        self,
        channel: str | None,
        method: str,
        params: dict[str, object] | None = None,
        on_reply: Callable[[Message], None] | None = None,
    ) -> int:
        number = next(self._ids)
        if on_reply:
            self._awaited[number] = on_reply
        addressed = {"sessionId": channel} if channel else {}
        self._outbox.put_nowait(
            json.dumps({"id": number, "method": method, "params": params or {}} | addressed)
        )
        return number

    async def call(
        self,
        channel: str | None,
        method: str,
        params: dict[str, object],
        expect: type[T],
        limit_s: float,
        *give_up: asyncio.Event,
    ) -> T:
        replies: list[Message] = []
        answered = asyncio.Event()

        def on_reply(reply: Message) -> None:
            replies.append(reply)
            answered.set()

        number = self.post(channel, method, params, on_reply)
        try:
            await self._clock.wait(limit_s, answered, self.closed, *give_up)
        finally:
            self._awaited.pop(number, None)
        if not replies:
            raise Crashed(GONE) if self.closed.is_set() else Unanswered("The browser does not answer.")
        return decoded(replies[0].result, expect)

    def close(self) -> None:
        self.closed.set()
        self._connection.transport.abort()
        for pump in self._pumps:
            pump.cancel()

    async def _read(self) -> None:
        with suppress(WebSocketException, ValueError, RecursionError, msgspec.ValidationError):
            async for text in self._connection:
                # Not msgspec's parser, which refuses the half characters that a page's text may hold.
                message = msgspec.convert(json.loads(text), Message)
                with suppress(Rejected):
                    self._awaited.pop(message.id or 0, self.on_event)(message)
        self.close()

    async def _write(self) -> None:
        with suppress(WebSocketException):
            while True:
                await self._connection.send(await self._outbox.get())


def decoded(value: object, expect: type[T]) -> T:
    if value is not None:
        with suppress(msgspec.ValidationError, UnicodeError):
            return msgspec.convert(value, expect)
    raise Rejected("The page changed while it was being read. Try again.")
