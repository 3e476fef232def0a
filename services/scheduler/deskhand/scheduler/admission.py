"""Hands out concurrency slots and computers in queue order, under one lock for all schedulers."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime

import structlog

from deskhand.events.commands import Admit, Obstruct, WorkerCommand
from deskhand.events.owed import Duty
from deskhand.runtime.errors import Unavailable
from deskhand.store import backlog, heartbeats
from deskhand.store.database import Database
from deskhand.worker.tasks import Tasks

log = structlog.get_logger()


class Admission:
    def __init__(self, tasks: Tasks, concurrency: int) -> None:
        self._tasks = tasks
        self._concurrency = concurrency
        self._woken = asyncio.Event()

    def wake(self) -> None:
        self._woken.set()

    async def run(self) -> None:
        while True:
            self._woken.clear()
            now = datetime.now(UTC)
            with suppress(Unavailable):  # The sweeper wakes it again.
                async with self._tasks.database.locked("admission") as database:
                    await self._admit_in_order(database, now)
            due = await backlog.next_due(self._tasks.database, now)
            with suppress(TimeoutError):
                async with asyncio.timeout((due - datetime.now(UTC)).total_seconds() if due else None):
                    await self._woken.wait()

    async def _admit_in_order(self, database: Database, now: datetime) -> None:
        slots = self._concurrency - await backlog.slots_in_use(database)
        if slots <= 0:
            return
        machines = [machine for machine in await heartbeats.live_machines(database) if machine.capacity]
        room = {machine.id: max(machine.room, 0) for machine in machines if not machine.problem}
        problem = machines[0].problem if machines and not room else None
        computers = slots if problem else min(slots, sum(room.values()))
        for task_id, lacks_computer in (await backlog.queue(database, now, slots, computers))[:slots]:
            if lacks_computer and problem:
                await self._apply(database, task_id, Obstruct(f"No desktop can start. {problem}"))
            elif lacks_computer:
                machine = max(room, key=room.__getitem__)
                room[machine] -= 1
                await self._apply(database, task_id, Admit(machine))
            else:
                await self._apply(database, task_id, Admit())

    async def _apply(self, database: Database, task_id: str, command: WorkerCommand) -> None:
        try:
            task = await self._tasks.load(task_id, database)
            await self._tasks.apply(task, command, cause=f"{Duty.ADMIT}:{task.last_reply}", database=database)
        except Unavailable:
            raise
        except Exception:  # One task that cannot be read must not stop the queue.
            log.exception("admission_failed", task_id=task_id)
