"""Connections that are too many, or that send no request."""

import asyncio
import resource
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

Serve = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]

BESIDE_STREAMS = 1000  # So that with every stream open, a person can still cancel a task.
_HEAD_S = 10.0
_BUSY = (
    b"HTTP/1.1 503 Service Unavailable\r\nRetry-After: 1\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
)


class LimitedProtocol(H11Protocol):
    """uvicorn's own time-out runs only between requests, and any byte ends it."""

    def __init__(self, *, most: int, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._most = most
        self._deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        if len(self.connections) > self._most:
            transport.write(_BUSY)
            transport.close()
        else:
            self._expect_request()

    def on_response_complete(self) -> None:
        self._expect_request()  # This also bounds how long the rest of a refused body is thrown away.
        super().on_response_complete()

    def handle_websocket_upgrade(self, event: h11.Request) -> None:
        self._stop_expecting()
        super().handle_websocket_upgrade(event)

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_expecting()
        super().connection_lost(exc)

    def _expect_request(self) -> None:
        self._stop_expecting()
        self._deadline = self.loop.call_later(_HEAD_S, self._close_unless_answering)

    def _stop_expecting(self) -> None:
        if self._deadline:
            self._deadline.cancel()

    def _close_unless_answering(self) -> None:
        if not self.cycle or self.cycle.response_complete:
            self.transport.close()


def at_most(most: int, serve: Serve) -> Serve:
    """For the preview port, which has a server of its own."""
    room = asyncio.Semaphore(most)

    async def serve_if_there_is_room(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if room.locked():
            writer.write(_BUSY)
            writer.close()
        else:
            async with room:
                await serve(reader, writer)

    return serve_if_there_is_room


def allow_open_files() -> None:
    """The usual soft limit, 1,024, would be met before ours, and by the database's connections too."""
    with suppress(ValueError, OSError):
        _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
