"""Accepting a sandbox's connections, and copying bytes between two of them."""

import asyncio
import socket
from asyncio import StreamReader, StreamWriter
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress

from deskhand.desktopd.addresses import Endpoint

Stream = tuple[StreamReader, StreamWriter]

BROKEN = (OSError, ValueError, EOFError, asyncio.LimitOverrunError)
READ_BYTES = 65536
_MAX_CONNECTIONS = 128
_LINGER_S = 60.0
_OUT_OF_FILES_S = 0.5


async def accept(listener: socket.socket, handle: Callable[[Stream], Awaitable[None]]) -> None:
    # Connections past the limit wait their turn, so that a task cannot use up desktopd's files.
    room = asyncio.Semaphore(_MAX_CONNECTIONS)

    async def serve(connection: socket.socket) -> None:
        with suppress(*BROKEN):
            client = await asyncio.open_connection(sock=connection)
            with closing(client[1]):
                await handle(client)
        room.release()

    listener.setblocking(False)
    async with asyncio.TaskGroup() as connections:
        while await room.acquire():
            connections.create_task(serve(await _next_connection(listener)))


async def _next_connection(listener: socket.socket) -> socket.socket:
    while True:
        with suppress(OSError):
            return (await asyncio.get_running_loop().sock_accept(listener))[0]
        await asyncio.sleep(_OUT_OF_FILES_S)


async def relay(target: Endpoint, client: Stream) -> None:
    server = await asyncio.open_connection(*target)
    with closing(server[1]):
        await both_ways(copy(client, server), copy(server, client))


async def both_ways(upload: Awaitable[None], download: Awaitable[None]) -> None:
    sending = asyncio.ensure_future(upload)
    try:
        await download
        await asyncio.wait([sending], timeout=_LINGER_S)
    finally:
        sending.cancel()


async def copy(source: Stream, sink: Stream) -> None:
    with suppress(OSError):
        while data := await source[0].read(READ_BYTES):
            await write(sink, data)
    finish(sink)


async def write(sink: Stream, data: bytes) -> None:
    if sink[1].is_closing():
        raise ConnectionResetError
    sink[1].write(data)
    await sink[1].drain()


def finish(sink: Stream) -> None:
    if not sink[1].can_write_eof():  # TLS cannot be half closed.
        sink[1].close()
    elif not sink[1].is_closing():
        with suppress(OSError):
            sink[1].write_eof()
