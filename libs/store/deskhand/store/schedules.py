"""Changing a schedule, and reading its runs from the log."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import msgspec

from deskhand.events.team.schedules import SCHEDULES, Run, Schedule, ScheduleEvent, decide_schedule
from deskhand.store import records
from deskhand.store.database import Database

_RUNS = """
    SELECT version, (data -> 'run')::text FROM events
    WHERE stream_kind = 'schedule' AND stream_id = %(id)s AND type = 'run_settled' AND version < %(before)s
    ORDER BY version DESC LIMIT %(limit)s
"""


@asynccontextmanager
async def held(database: Database, schedule_id: str) -> AsyncIterator[tuple[Database, Schedule]]:
    """Whoever changes or fires a schedule holds it, so that an edit comes wholly before a run or after it."""
    async with database.locked(records.USING, f"schedule {schedule_id}") as session:
        yield session, await records.get(session, SCHEDULES, schedule_id)


async def append(
    database: Database, schedule: Schedule, actor: str, cause: str, *events: ScheduleEvent
) -> Schedule:
    return await records.change(
        database, SCHEDULES, schedule.id, lambda now: decide_schedule(now, *events), actor, cause
    )


async def runs(database: Database, schedule_id: str, before: int, limit: int) -> list[tuple[int, Run]]:
    """Newest first, each with its version in the stream."""
    rows = await database.query(_RUNS, {"id": schedule_id, "before": before, "limit": limit})
    return [(version, msgspec.json.decode(run, type=Run)) for version, run in rows]
