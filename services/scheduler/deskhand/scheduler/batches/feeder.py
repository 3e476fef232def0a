"""Looks after every batch that is at work. Any number of schedulers may do so at once."""

import asyncio
from datetime import UTC, datetime

import structlog

from deskhand.bus import batches as news
from deskhand.events.envelope import NewerEvent
from deskhand.events.team.batches import BATCHES, Batch
from deskhand.runtime.errors import Unavailable
from deskhand.runtime.settings import Settings
from deskhand.scheduler.batches.feeding import feed
from deskhand.scheduler.batches.shares import shares
from deskhand.scheduler.notices.batches import BatchNotices
from deskhand.store import heartbeats, newer, records
from deskhand.worker.tasks import Tasks

log = structlog.get_logger()


class Feeder:
    def __init__(self, tasks: Tasks, settings: Settings, notices: BatchNotices) -> None:
        self._tasks, self._settings, self._notices = tasks, settings, notices
        self._woken = asyncio.Event()
        self._is_at_work = False

    def wake(self) -> None:
        self._woken.set()

    def note_message(self) -> None:
        """The end of a row is a message to a scheduler. With no batch at work, none costs a look."""
        if self._is_at_work:
            self._woken.set()

    async def run(self) -> None:
        async with news.hearing(self._tasks.bus, lambda _: self.wake(), only_people=True):
            while True:
                await self._woken.wait()
                self._woken.clear()
                try:
                    await self._feed_all()
                except Unavailable as error:  # The sweeper wakes it again.
                    log.warning("feeding_put_off", cause=str(error))

    async def _feed_all(self) -> None:
        database = self._tasks.database
        due = await records.due(database, BATCHES, datetime.now(UTC))
        active = [batch for batch in due if batch.active]
        self._is_at_work = bool(active)
        if len(active) < len(due):
            self._notices.wake()
        machines = await heartbeats.live_machines(database) if active else []
        for batch, share in shares(active, machines, self._settings.concurrency):
            await self._feed(batch, share)

    async def _feed(self, batch: Batch, share: int) -> None:
        try:
            if await feed(self._tasks, self._settings, batch, share):
                self.wake()
        except Unavailable:
            raise
        except NewerEvent:
            newer.note_left(batch.id)
        except Exception:  # It stays due, and must not hold up the others.
            log.exception("feeding_failed", batch_id=batch.id)
