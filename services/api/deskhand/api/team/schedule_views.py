"""Schedules and their runs as the API shows them."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice

from msgspec.structs import asdict

from deskhand.events.team.rights import Caller
from deskhand.events.team.schedule_views import CronView, RunView, ScheduleView
from deskhand.events.team.schedules import Run, Schedule
from deskhand.store import listing
from deskhand.store.database import Database
from deskhand.worker import cron

_TIMES_SHOWN = 5


def view_cron(line: str, zone: str, now: datetime) -> CronView:
    line, zone = cron.checked_line(line), cron.checked_zone(zone)
    times = islice(cron.times_after(line, zone, now), _TIMES_SHOWN)
    return CronView(line, zone, cron.in_words(line), tuple(times))


async def view_schedules(
    database: Database, caller: Caller, schedules: Sequence[Schedule], now: datetime
) -> list[ScheduleView]:
    last = {each.id: each.last_run for each in schedules if each.last_run}
    runs = dict(zip(last, await view_runs(database, caller, [*last.values()]), strict=True))
    return [
        ScheduleView(
            id=each.id,
            name=each.name,
            workspace=each.workspace,
            in_words=cron.in_words(each.timing.cron) if each.timing.cron else "Only when asked",
            paused=each.paused,
            next_runs=_next_runs(each, now),
            last_run=runs.get(each.id),
            runs_as=each.runs_as,
            version=each.version,
            created_at=each.created_at,
            created_by=each.created_by,
            **asdict(each.timing),
            **asdict(each.job),
        )
        for each in schedules
    ]


async def view_runs(database: Database, caller: Caller, runs: Sequence[Run]) -> list[RunView]:
    found = await listing.find_tasks(database, [run.id for run in runs])
    statuses = {
        task.id: task.status for task in found.values() if task and caller.may("viewer", task.workspace)
    }
    return [
        RunView(
            due_at=run.due_at,
            outcome=run.outcome,
            reason=run.reason,
            task=run.id if run.outcome == "started" else None,
            status=statuses.get(run.id),
            late=run.late,
            asked_by=run.asked_by,
        )
        for run in runs
    ]


def _next_runs(schedule: Schedule, now: datetime) -> tuple[datetime, ...]:
    timing, first = schedule.timing, schedule.next_at
    if first is None or timing.cron is None:
        return ()
    with suppress(cron.BadTiming):  # Its next run records that.
        later = cron.times_after(timing.cron, timing.timezone, max(first, now))
        return (first, *islice(later, _TIMES_SHOWN - 1))
    return (first,)
