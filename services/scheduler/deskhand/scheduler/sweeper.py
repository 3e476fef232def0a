"""The safety net. Messages wake every worker; this only catches what a fault has dropped."""

import asyncio
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import lru_cache

import structlog

from deskhand.bus import stream
from deskhand.events.values import Role
from deskhand.runtime import metrics
from deskhand.scheduler.admission import Admission
from deskhand.scheduler.leases import Machines
from deskhand.store import backlog, batches, claims, heartbeats, places
from deskhand.worker.tasks import Tasks

_SWEEP_S = 1.0
_TIDY_S = 60.0
_IN_FLIGHT = timedelta(seconds=1)
# Work is more likely queued than lost while its role has a backlog, and offers would only add to that.
_REOFFER_S, _REOFFER_WHEN_BUSY_S = 1.5, 30.0

log = structlog.get_logger()


class Sweeper:
    def __init__(
        self,
        tasks: Tasks,
        admission: Admission,
        machines: Machines,
        wake_feeder: Callable[[], None] = lambda: None,
    ) -> None:
        self._wake_feeder = wake_feeder
        self._tasks = tasks
        self._admission = admission
        self._machines = machines
        self._offered_at: dict[tuple[str, Role, str], float] = {}

    async def run(self) -> None:
        tidied_at = time.monotonic()
        while True:
            await asyncio.sleep(_SWEEP_S)
            try:
                if not await backlog.is_idle(self._tasks.database):
                    await self._sweep()
                if time.monotonic() - tidied_at > _TIDY_S:
                    tidied_at = time.monotonic()
                    await self._tidy()
            except Exception:
                log.exception("sweep_failed")

    async def _sweep(self) -> None:
        if await backlog.any_due(self._tasks.database, datetime.now(UTC)):
            self._admission.wake()
        if await batches.any_due(self._tasks.database):
            self._wake_feeder()
        await self._offer_unheld_work()
        await self._machines.give_up_on_the_silent()
        await self._machines.take_back_from_people()

    async def _offer_unheld_work(self) -> None:
        unheld = await backlog.unheld_work(self._tasks.database, datetime.now(UTC) - _IN_FLIGHT)
        bus, now = self._tasks.bus, time.monotonic()
        busy = {role for role in {role for _, role, _ in unheld} if await stream.backlog(bus, role)}
        self._offered_at = {work: self._offered_at.get(work, now - _REOFFER_S) for work in unheld}
        for (task_id, role, key), offered_at in self._offered_at.items():
            if offered_at <= now - (_REOFFER_WHEN_BUSY_S if role in busy else _REOFFER_S):
                _note_offer(task_id, key)
                metrics.OFFERS.record(1, role)
                self._offered_at[task_id, role, key] = now
                await stream.offer(bus, task_id, role)

    async def _tidy(self) -> None:
        await self._tasks.blobs.collect()
        await claims.forget_stale(self._tasks.database)
        await places.forget_stale(self._tasks.database)
        await heartbeats.forget_stale(self._tasks.database)


@lru_cache(maxsize=10_000)
def _note_offer(task_id: str, key: str) -> None:
    """Logs once: work that waits for a newer worker comes round for as long as there is none."""
    log.info("work_offered_again", task_id=task_id, work=key)
