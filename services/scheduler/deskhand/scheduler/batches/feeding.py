"""One look at a batch.

A row is started in the batch's stream before its task is created, and both under the routine's lock. So
after a crash, a row that is open and has no task has done nothing, and simply waits again.
"""

import uuid
from collections.abc import Sequence

from deskhand.bus import batches as news
from deskhand.events.commands import Cancel, Create, Evict, Forbidden
from deskhand.events.script import BatchRow
from deskhand.events.task import Task
from deskhand.events.task_events import TaskCreated
from deskhand.events.team import batches as b
from deskhand.events.team.batch_views import RowView
from deskhand.events.team.decide_batches import WITHDRAWN, ending_of, stop_if_failing
from deskhand.events.team.rights import Denied
from deskhand.events.team.routines import ROUTINES
from deskhand.events.values import Status
from deskhand.routines.batching import rulings, version_for
from deskhand.routines.starting import brief_for_play
from deskhand.runtime.settings import Settings
from deskhand.store import backlog, batches, fleet, ledger, records
from deskhand.store.callers import caller_of
from deskhand.store.database import Database
from deskhand.worker.assignment import Misfit
from deskhand.worker.tasks import Tasks

_PAGE, _PAGES = 200, 5  # Of waiting rows in one look, so that the lock is soon given up.
_GOING = {status.value for status in Status if not status.ended}


async def feed(tasks: Tasks, settings: Settings, batch: b.Batch, share: int) -> bool:
    """Keeps `share` rows open. True if another look is called for at once."""
    rows = await ledger.open_rows(tasks.database, batch.id)
    is_full = len(rows) >= share and all(row.status in _GOING for row in rows)
    if is_full and batch.status == "running" and batch.counts.waiting:
        return False
    async with batches.held(tasks.database, batch.id, batch.terms.routine) as (database, batch):
        if not batch.active:
            return False
        look = _Look(tasks.acting_as(f"batch:{batch.id}"), database, settings, batch)
        has_more = await look.take(share)
    if look.batch.version > batch.version:
        await news.tell(tasks.bus, batch.id, by_person=False)
    return has_more or not look.batch.active


class _Look:
    def __init__(self, tasks: Tasks, database: Database, settings: Settings, batch: b.Batch) -> None:
        self._tasks, self._database, self._settings = tasks, database, settings
        self.batch = batch

    async def take(self, share: int) -> bool:
        await self._record_endings()
        has_more = False
        if self.batch.status == "running":
            try:
                has_more = await self._start_rows(share)
            except (Misfit, Denied, Forbidden) as error:
                await self._append([b.BatchStopped(f"No row can start as {self.batch.runs_as}. {error}")])
        if self.batch.status != "running" and self.batch.counts.running:
            await self._withdraw()
            await self._record_endings()
        if self.batch.status != "running" or not self.batch.counts.waiting:
            await self._wind_down()
        return has_more

    async def _record_endings(self) -> None:
        for row in await ledger.open_rows(self._database, self.batch.id):
            if row.status not in _GOING:
                task = await self._tasks.load(row.task, self._database)
                if ending := ending_of(self.batch, row.number, task):
                    await self._append([ending, *stop_if_failing(b.evolve_batch(self.batch, ending), ending)])

    async def _start_rows(self, share: int) -> bool:
        after, version = 0, self.batch.version
        for page in range(_PAGES):
            if (room := share - self.batch.counts.running) <= 0 or not self.batch.counts.waiting:
                return False
            rows = await ledger.rows(
                self._database, self.batch.id, ["waiting"], after, _PAGE if page else room
            )
            if not rows:
                return False
            await self._start_among(rows, room)
            after = rows[-1].number
        return self.batch.version > version

    async def _start_among(self, rows: list[RowView], room: int) -> None:
        database, batch = self._database, self.batch
        caller = await caller_of(database, batch.runs_as)
        routine = await records.get(database, ROUTINES, batch.terms.routine)
        version = await version_for(database, routine, batch.terms)
        events, briefs = list[b.BatchEvent](), dict[str, TaskCreated]()
        for row, ruling in await rulings(database, batch, version, rows):
            if ruling.then in ("skipped", "failed", "doubtful"):
                events.append(b.RowPassed(row.number, ruling.then, ruling.reason))
            elif ruling.then != "wait":
                place, verify_first = BatchRow(batch.id, row.number, row.attempts + 1), ruling.then != "play"
                task_id = str(uuid.uuid5(uuid.UUID(batch.id), f"{place.number}.{place.attempt}"))
                asked = (routine, version, row.values, batch.terms.options, place, verify_first)
                briefs[task_id] = await brief_for_play(database, self._settings, caller, *asked)
                events.append(b.RowStarted(place.number, place.attempt, task_id))
            if len(briefs) == room:
                break
        await self._append(events)
        for task_id, brief in briefs.items():
            await self._tasks.apply(Task(task_id), Create(brief), f"row:{task_id}", database=database)

    async def _withdraw(self) -> None:
        """A row that has begun plays to its end, since cutting it short would leave it in doubt."""
        for row in await ledger.open_rows(self._database, self.batch.id):
            is_held_up = self.batch.status == "cancelled" and row.status != Status.IN_PROGRESS
            if row.status == Status.PENDING or (is_held_up and row.status in _GOING):
                async with self._tasks.database.locked(fleet.LOCK):  # So that it is not admitted meanwhile.
                    task = await self._tasks.load(row.task, self._database)
                    if task.status == row.status:
                        await self._cancel(task)

    async def _cancel(self, task: Task) -> None:
        reason = WITHDRAWN if task.status is Status.PENDING else "Its batch was cancelled."
        try:
            await self._tasks.apply(task, Cancel(reason), "withdraw", database=self._database)
        except Forbidden:  # A person has just ended it.
            return

    async def _wind_down(self) -> None:
        open_rows = await ledger.open_rows(self._database, self.batch.id)
        if all(row.status != Status.PENDING for row in open_rows):
            for spare in await backlog.spare_desktops(self._database):
                if spare.shows_preview and spare.batch == self.batch.id:
                    keeper = await self._tasks.load(spare.task_id, self._database)
                    await self._tasks.apply(keeper, Evict(), "rest", database=self._database)
        if not open_rows:
            await self._append([b.BatchRested()])

    async def _append(self, events: Sequence[b.BatchEvent]) -> None:
        self.batch = await batches.append(self._database, self.batch, self._tasks.actor, events)
