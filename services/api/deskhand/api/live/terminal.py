"""What a computer's commands print, as server-sent events."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

import msgspec
from litestar.exceptions import NotFoundException

from deskhand.api.live.watched import RECHECK_S, Watched
from deskhand.api.seats import Seat
from deskhand.bus.tunnels import Broken, Declined, open_tunnel
from deskhand.bus.views import Printed, Printing
from deskhand.runtime.errors import Unavailable
from deskhand.worker.tasks import Tasks

_KEEPALIVE_S = 3.0
_STILL_HERE = b": still here\n\n"


async def printed_events(tasks: Tasks, watched: Watched, last_id: str) -> AsyncGenerator[bytes]:
    """Waits for a desktop, and goes on with the next one, until the task is over."""
    # If the database goes, the stream ends, and the client comes back from its last id.
    with suppress(Unavailable, NotFoundException):
        while (seat := await watched.seat(tasks)) or not await watched.is_over(tasks):
            yield _STILL_HERE
            if seat:
                async with aclosing(_pieces(tasks, seat, last_id)) as pieces:
                    async for piece in pieces:
                        last_id = piece.id if piece else last_id
                        yield _event(piece) if piece else _STILL_HERE
            await asyncio.sleep(RECHECK_S)
        yield b"event: end\ndata: {}\n\n"


async def _pieces(tasks: Tasks, seat: Seat, last_id: str) -> AsyncGenerator[Printed | None]:
    with suppress(Broken, Declined):
        async with open_tunnel(tasks.bus, seat.machine, Printing(seat.computer, last_id)) as tunnel:
            while True:
                if not await tunnel.has_news(within_s=_KEEPALIVE_S):
                    yield None
                elif message := await tunnel.receive():
                    yield msgspec.msgpack.decode(message, type=Printed)
                else:
                    return


def _event(piece: Printed) -> bytes:
    data = msgspec.json.encode({"stream": piece.stream, "text": piece.text})
    return b"id: %b\ndata: %b\n\n" % (piece.id.encode(), data)
