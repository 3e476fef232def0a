"""Calls to a sandbox's guest or its hands. `guest/wire.py` is the other end."""

import asyncio
import itertools
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import msgspec

from deskhand.desktopd.clock import Clock
from deskhand.desktopd.desktop import Lost
from deskhand.desktopd.guest.wire import Failure

T = TypeVar("T")

PATIENCE_S = 30.0
_STOP_GRACE_S = 10.0
_MAX_REPLY_BYTES = 128 * 2**20


class _Reply(msgspec.Struct):
    id: int = -1
    value: Any = None
    failure: str | None = None
    printed: tuple[Literal["stdout", "stderr", "skipped"], str] | None = None  # In place of an answer.


@dataclass
class _Call:
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    reply: _Reply | None = None


class Line:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, clock: Clock) -> None:
        self._writer, self._clock = writer, clock
        self._calls: dict[int, _Call] = {}
        self._ids = itertools.count()
        self.closed = False
        self.on_printed: Callable[[str, bytes], None] = lambda stream, data: None
        self._reading = asyncio.create_task(self._read(reader))

    @classmethod
    async def over(cls, connection: socket.socket, clock: Clock) -> "Line":
        return cls(*await asyncio.open_unix_connection(sock=connection, limit=_MAX_REPLY_BYTES), clock)

    async def call(
        self,
        name: str,
        args: object,
        expect: type[T],
        limit_s: float = PATIENCE_S,
        stop: asyncio.Event | None = None,
    ) -> T:
        """At `limit_s` or `stop` the other end is told to end the call, and must still answer it."""
        number, call = next(self._ids), _Call()
        self._calls[number] = call
        try:
            self._send({"id": number, "name": name, "args": args})
            await self._clock.wait(limit_s, call.ended, stop or asyncio.Event())
            if not call.ended.is_set():
                self._send({"id": number})
                await self._clock.wait(min(limit_s, _STOP_GRACE_S) + 1, call.ended)
        finally:
            del self._calls[number]
        return self._value(call.reply, expect)

    def close(self) -> None:
        self.closed = True
        self._reading.cancel()
        self._writer.transport.abort()
        for call in self._calls.values():
            call.ended.set()

    def _send(self, message: dict[str, object]) -> None:
        if self.closed or self._writer.is_closing():
            self.close()
            raise Lost
        self._writer.write(msgspec.json.encode(message) + b"\n")

    def _value(self, reply: _Reply | None, expect: type[T]) -> T:
        if reply and reply.failure is not None:
            raise Failure(reply.failure)
        if reply:
            with suppress(msgspec.ValidationError):
                return msgspec.convert(reply.value, expect)
        self.close()
        raise Lost

    async def _read(self, reader: asyncio.StreamReader) -> None:
        with suppress(OSError, ValueError, msgspec.DecodeError):
            async for text in reader:
                reply = msgspec.json.decode(text, type=_Reply)
                if reply.printed:
                    self.on_printed(reply.printed[0], reply.printed[1].encode())
                elif call := self._calls.get(reply.id):
                    call.reply = reply
                    call.ended.set()
        self.close()
