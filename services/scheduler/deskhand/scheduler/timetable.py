"""Fires the schedules that are due. Any number of schedulers may do so at once."""

import asyncio
import time
from datetime import UTC, datetime

import structlog

from deskhand.events.team.schedules import SCHEDULES
from deskhand.routines.firing import fire
from deskhand.runtime.settings import Settings
from deskhand.store import records
from deskhand.worker.tasks import Tasks

_LOOK_S = 5.0  # By the clock, so that one look falls on each full minute.

log = structlog.get_logger()


async def keep_timetable(tasks: Tasks, settings: Settings) -> None:
    while True:
        await asyncio.sleep(_LOOK_S - time.time() % _LOOK_S + 0.01)
        try:
            await fire_due(tasks, settings, datetime.now(UTC))
        except Exception:
            log.exception("timetable_failed")


async def fire_due(tasks: Tasks, settings: Settings, now: datetime) -> None:
    for schedule in await records.due(tasks.database, SCHEDULES, now):
        try:
            await fire(tasks, settings, schedule.id, now)
        except Exception:  # It stays due, and must not hold up the others.
            log.exception("schedule_failed", schedule_id=schedule.id)
