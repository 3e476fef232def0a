"""What a computer's commands print."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

import msgspec
from litestar.exceptions import NotFoundException

from deskhand.api.live.watched import RECHECK_S, Watched
from deskhand.api.seats import Seat
from deskhand.bus.tunnels import Broken, Declined, open_tunnel
from deskhand.bus.views import Printed, Printing
from deskhand.events.team.rights import Caller
from deskhand.runtime.errors import Unavailable
from deskhand.worker.tasks import Tasks

_ROUND_S = 1.0
_STILL_HERE = b": still here\n\n"


async def printed_events(
    tasks: Tasks, caller: Caller, watched: Watched, last_id: str
) -> AsyncGenerator[bytes]:
    # If the database goes, the stream ends, and the client comes back from its last id.
    with suppress(Unavailable, NotFoundException):
        async with aclosing(printed(tasks, caller, watched, last_id)) as pieces:
            async for piece in pieces:
                yield _event(piece) if piece else _STILL_HERE
        yield b"event: end\ndata: {}\n\n"


async def printed(
    tasks: Tasks, caller: Caller, watched: Watched, last_id: str
) -> AsyncGenerator[Printed | None]:
    """Waits for a desktop, and goes on with the next one, until the task is over. None is a quiet moment."""
    while True:
        is_over, seat = await watched.is_over(tasks, caller), await watched.seat(tasks, caller)
        yield None
        if seat:
            async with aclosing(_pieces(tasks, caller, watched, seat, last_id)) as pieces:
                async for piece in pieces:
                    last_id = piece.id if piece else last_id
                    yield piece
        if is_over:
            return
        await asyncio.sleep(RECHECK_S)


async def _pieces(
    tasks: Tasks, caller: Caller, watched: Watched, seat: Seat, last_id: str
) -> AsyncGenerator[Printed | None]:
    """Ends with the desktop, or with the task, since a finished app keeps its desktop."""
    with suppress(Broken, Declined):
        async with open_tunnel(tasks.bus, seat.machine, Printing(seat.computer, last_id)) as tunnel:
            while True:
                round_ends = time.monotonic() + _ROUND_S
                while (left_s := round_ends - time.monotonic()) > 0 and await tunnel.has_news(
                    within_s=left_s
                ):
                    if not (message := await tunnel.receive()):
                        return
                    yield msgspec.msgpack.decode(message, type=Printed)
                if await watched.is_over(tasks, caller):
                    return
                yield None


def _event(piece: Printed) -> bytes:
    data = msgspec.json.encode({"stream": piece.stream, "text": piece.text})
    return b"id: %b\ndata: %b\n\n" % (piece.id.encode(), data)
