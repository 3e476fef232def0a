"""One notice when a batch ends or stops. Its rows send none."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from deskhand.events.team.batches import BATCHES, Batch, BatchNoticeTried
from deskhand.runtime.errors import Unavailable
from deskhand.scheduler.notices.message import message_of_batch
from deskhand.scheduler.notices.notifier import Notifier
from deskhand.store import batches, records
from deskhand.worker.tasks import Tasks

_LONGEST_ROUND = timedelta(seconds=40)


class BatchNotices:
    def __init__(self, tasks: Tasks, notifier: Notifier, server_url: str) -> None:
        self._tasks, self._notifier, self._server_url = tasks, notifier, server_url
        self._woken = asyncio.Event()

    def wake(self) -> None:
        self._woken.set()

    async def run(self) -> None:
        while True:
            await self._woken.wait()
            self._woken.clear()
            with suppress(Unavailable):  # It stays due.
                for batch in await records.due(self._tasks.database, BATCHES, datetime.now(UTC)):
                    await self._send(batch)

    async def _send(self, batch: Batch) -> None:
        """It is put off first, so that no other scheduler sends it meanwhile, and no crash loses it."""
        putting_off = BatchNoticeTried(retry_at=datetime.now(UTC) + _LONGEST_ROUND)
        if (notice := batch.notice) and (taken := await self._append(batch, putting_off)):
            message = message_of_batch(batch, notice, self._server_url)
            outcome = await self._notifier.deliver(message, notice.delivered, notice.tries // 2)
            await self._append(taken, BatchNoticeTried(*outcome))

    async def _append(self, seen: Batch, event: BatchNoticeTried) -> Batch | None:
        async with batches.held(self._tasks.database, seen.id, seen.terms.routine) as (database, batch):
            if batch.notice != seen.notice:
                return None
            return await batches.append(database, batch, f"batch:{batch.id}", [event])
