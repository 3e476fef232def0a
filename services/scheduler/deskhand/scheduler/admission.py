"""Hands out concurrency slots and computers in queue order, under one lock for all schedulers."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime

import structlog

from deskhand.events.commands import Admit, Evict, Obstruct, RecordComputer, WorkerCommand
from deskhand.events.envelope import NewerEvent
from deskhand.events.fleet import EPOCHS_A_LEASE, ComputerLent
from deskhand.events.owed import Duty
from deskhand.events.playing import play_of
from deskhand.events.task import Task
from deskhand.events.task_events import ComputerPassedOn
from deskhand.runtime.errors import Unavailable
from deskhand.scheduler.allowance import Allowance
from deskhand.scheduler.supply import Supply
from deskhand.store import backlog, fleet, heartbeats, newer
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
                await self.admit_once(now)
            due = await backlog.next_due(self._tasks.database, now)
            with suppress(TimeoutError):
                async with asyncio.timeout((due - datetime.now(UTC)).total_seconds() if due else None):
                    await self._woken.wait()

    async def admit_once(self, now: datetime) -> None:
        async with self._tasks.database.locked(fleet.LOCK) as database:
            await self._admit_in_order(database, now)

    async def _admit_in_order(self, database: Database, now: datetime) -> None:
        slots = self._concurrency - await backlog.slots_in_use(database)
        if slots <= 0:
            return
        # Spare desktops are read first. One that is released in between then counts twice, which only
        # puts an eviction off; missing from both, it would cost a preview for nothing.
        spare = await backlog.spare_desktops(database)
        supply = Supply(await heartbeats.live_machines(database), await fleet.unheld(database), spare)
        allowance, passed = await Allowance.read(database), list[str]()
        while slots and (task_id := await _next_in_line(database, now, supply, allowance, passed)):
            passed.append(task_id)
            try:
                task = await self._tasks.load(task_id, database)
                if await self._admit(database, supply, task):
                    slots -= 1
                    allowance.take(task.workspace, needs_computer=task.lacks_computer)
            except Unavailable:
                raise
            except NewerEvent:
                newer.note_left(task_id)
            except Exception:  # One task that cannot be read must not stop the queue.
                log.exception("admission_failed", task_id=task_id)

    async def _admit(self, database: Database, supply: Supply, task: Task) -> bool:
        """True if the task uses up a slot in this round."""
        cause = f"{Duty.ADMIT}:{task.last_reply}"
        command: WorkerCommand = Admit()
        if task.lacks_computer and (inheriting := await self._inherit(database, supply, task)):
            task, _ = await self._tasks.apply(task, inheriting, cause, database=database)
            return task.has_slot
        if task.lacks_computer and (in_the_way := supply.make_room(task)):
            for spare in in_the_way:
                if spare.shows_preview:
                    keeper = await self._tasks.load(spare.task_id, database)
                    await self._tasks.apply(keeper, Evict(), f"room:{task.id}", database=database)
            return True  # The release wakes the next round. Nobody behind it may take its slot till then.
        if task.lacks_computer:
            machine, named = supply.take(task)
            if machine.beat.problem and not (named and named.kind == "attached"):
                command = Obstruct(f"No desktop can start. {machine.beat.problem}")
            elif named:
                named = await fleet.change(database, named, ComputerLent(task.id), self._tasks.actor, cause)
                command = Admit(machine.id, named.epoch)
            else:
                command = Admit(machine.id)
        task, _ = await self._tasks.apply(task, command, cause, database=database)
        return task.has_slot

    async def _inherit(self, database: Database, supply: Supply, task: Task) -> Admit | None:
        """The desktop of an earlier row, given up first. A crash before it is taken only leaves an orphan."""
        play, playing = task.brief.play, task.playing
        if not (play and play.row and playing) or playing.starts or task.brief.computer:
            return None
        for spare in supply.left_by(play.row.batch):
            keeper = await self._tasks.load(spare.task_id, database)
            is_alike = (keeper.workspace, play_of(keeper)[0].version) == (task.workspace, play.version)
            if (lease := keeper.lease) and is_alike:
                passing = RecordComputer(lease.computer, ComputerPassedOn(task.id))
                if (await self._tasks.apply(keeper, passing, f"heir:{task.id}", database=database))[1]:
                    supply.pass_on(spare)
                    epoch = (lease.epoch // EPOCHS_A_LEASE + 1) * EPOCHS_A_LEASE
                    return Admit(lease.machine, epoch, inherits=(lease.computer, lease.boot))
        return None


async def _next_in_line(
    database: Database, now: datetime, supply: Supply, allowance: Allowance, passed: list[str]
) -> str | None:
    closed = allowance.closed(needs_computer=False), allowance.closed(needs_computer=True)
    return await backlog.next_in_line(database, now, *supply.on_offer(), passed, *closed)
