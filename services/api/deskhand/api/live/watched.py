"""What a live view is of: a task, whichever computer it has just now, or a named computer."""

from typing import Literal

import msgspec
from litestar.exceptions import HTTPException, ServiceUnavailableException
from msgspec import Struct

from deskhand.api.lookup import seen_by
from deskhand.api.seats import Seat, seat_of_computer, seat_of_task
from deskhand.bus.tunnels import Broken, Declined, open_tunnel
from deskhand.bus.views import Ports
from deskhand.events.team.rights import Caller
from deskhand.events.values import Status
from deskhand.worker.tasks import Tasks

RECHECK_S = 0.25
_ENDED = "The task has ended, and its programs with it."
_WAY_BACK = "Its result files are kept. To see this preview again, send the task a message that asks for it."


class Watched(Struct, frozen=True, array_like=True):
    kind: Literal["tasks", "computers"]
    id: str

    async def seat(self, tasks: Tasks, caller: Caller) -> Seat | None:
        """Raises `NotFoundException`, also for one that the caller may not see."""
        return await (seat_of_task if self.kind == "tasks" else seat_of_computer)(tasks, caller, self.id)

    async def is_over(self, tasks: Tasks, caller: Caller) -> bool:
        return self.kind == "tasks" and (await seen_by(tasks, caller, self.id)).status.ended

    async def seat_now(self, tasks: Tasks, caller: Caller) -> Seat:
        if seat := await self.seat(tasks, caller):
            return seat
        if await self.is_over(tasks, caller):
            is_final = (await seen_by(tasks, caller, self.id)).status is Status.CANCELLED
            raise HTTPException(_ENDED if is_final else f"{_ENDED} {_WAY_BACK}", status_code=409)
        raise HTTPException("No desktop is running for it. Try again once one has started.", status_code=409)

    async def ports(self, tasks: Tasks, caller: Caller) -> list[int]:
        seat = await self.seat_now(tasks, caller)
        try:
            async with open_tunnel(tasks.bus, seat.machine, Ports(seat.computer)) as tunnel:
                parts = [await tunnel.receive()]
                while parts[-1]:
                    parts.append(await tunnel.receive())
        except (Broken, Declined) as error:
            raise ServiceUnavailableException(f"{error} Try again.") from None
        return msgspec.msgpack.decode(b"".join(parts), type=list[int])
