"""Starts a schedule's runs, for the clock and for people.

A run takes three appends: it falls due, its task is created, it is settled. After a crash the schedule is
still due, and the task's id is known, so whoever comes next finishes the same run.
"""

import uuid
from datetime import datetime, timedelta

from msgspec.structs import replace

from deskhand.events.commands import Create, Forbidden
from deskhand.events.task_events import TaskCreated
from deskhand.events.team.rights import Caller, Denied
from deskhand.events.team.routines import ROUTINES, PlayOptions
from deskhand.events.team.schedules import RoutineJob, Run, RunFellDue, RunSettled, Schedule, Timing
from deskhand.routines.library import load_version
from deskhand.routines.starting import brief_for_play
from deskhand.runtime.settings import Settings
from deskhand.store import records, schedules
from deskhand.store.callers import caller_of
from deskhand.store.database import Database
from deskhand.worker import cron
from deskhand.worker.assignment import Misfit, Wish, assign, usual_brief
from deskhand.worker.tasks import Tasks

_GRACE = timedelta(minutes=5)  # A run that is later than this was missed.


def first_due(schedule: Schedule, timing: Timing, now: datetime) -> datetime | None:
    """Never a time that has had its run, even if this machine's clock is behind the scheduler's."""
    after = max(now, schedule.served_until or now)
    return cron.next_after(timing.cron, timing.timezone, after) if timing.cron else None


async def fire(tasks: Tasks, settings: Settings, schedule_id: str, now: datetime) -> None:
    """Does nothing unless the schedule is due."""
    async with schedules.held(tasks.database, schedule_id) as (database, schedule):
        schedule = await _settle(tasks, database, settings, schedule)
        if schedule.next_at and schedule.next_at <= now:
            due = _falling_due(schedule, schedule.next_at, now)
            schedule = await schedules.append(database, schedule, _actor(schedule), f"due:{due.run.id}", due)
            await _settle(tasks, database, settings, schedule)


async def run_by_hand(
    tasks: Tasks, database: Database, settings: Settings, schedule: Schedule, caller: Caller, now: datetime
) -> Run:
    """For whoever holds the schedule. The run has the caller's rights; what `assign` raises comes first."""
    await brief_for(database, settings, schedule, caller)
    schedule = await _settle(tasks, database, settings, schedule)
    due = RunFellDue(Run(str(uuid.uuid4()), now, asked_by=caller.actor), schedule.next_at)
    schedule = await schedules.append(database, schedule, caller.actor, f"due:{due.run.id}", due)
    run = (await _settle(tasks, database, settings, schedule)).last_run
    assert run is not None
    return run


async def brief_for(
    database: Database, settings: Settings, schedule: Schedule, caller: Caller
) -> TaskCreated:
    """The one place that turns a job into a task. The settings and the bot count as they are now."""
    job = schedule.job
    if isinstance(job, RoutineJob):
        return replace(await brief_for_routine(database, settings, job, caller), schedule=schedule.id)
    usual = usual_brief(settings, job.description)
    brief = replace(
        usual,
        title=job.title,
        params=job.params,
        priority=job.priority,
        review=job.review,
        approve_plan=job.approve_plan,
        budget=usual.budget.changed(job.budget.usd, job.budget.turns, job.budget.seconds),
        labels=job.labels,
        verify=job.verify,
        output_schema=job.output_schema,
        models=job.models,
        session=job.session,
        schedule=schedule.id,
    )
    return await assign(database, caller, brief, Wish(job.bot, schedule.workspace, job.computer))


async def brief_for_routine(
    database: Database, settings: Settings, job: RoutineJob, caller: Caller
) -> TaskCreated:
    routine = await records.get(database, ROUTINES, job.routine)
    version = await load_version(database, routine, job.routine_version)
    options = PlayOptions(job.repair, job.priority, job.budget, job.labels, job.models, job.bot, job.computer)
    try:
        brief = await brief_for_play(database, settings, caller, routine, version, job.params, options)
    except Misfit as misfit:
        raise Misfit("params" if misfit.field == "values" else misfit.field, misfit.why) from None
    return replace(brief, title=job.title or brief.title)


def _falling_due(schedule: Schedule, due_at: datetime, now: datetime) -> RunFellDue:
    run_id = uuid.uuid5(uuid.UUID(schedule.id), str(int(due_at.timestamp())))
    run, after = Run(str(run_id), due_at, late=now - due_at > _GRACE), now
    if run.late and schedule.timing.missed == "skip":
        run = replace(run, outcome="skipped", reason="No scheduler was running at the time.")
        after = now - _GRACE  # A later run may still be in time.
    try:
        return RunFellDue(run, first_due(schedule, schedule.timing, after))
    except cron.BadTiming as error:
        return RunFellDue(replace(run, outcome="failed", reason=f"The schedule has stopped. {error}"), None)


async def _settle(tasks: Tasks, database: Database, settings: Settings, schedule: Schedule) -> Schedule:
    if (run := schedule.starting) is None:
        return schedule
    if run.outcome == "starting":
        run = await _start(tasks, database, settings, schedule, run)
    return await schedules.append(database, schedule, _actor(schedule), f"settle:{run.id}", RunSettled(run))


async def _start(tasks: Tasks, database: Database, settings: Settings, schedule: Schedule, run: Run) -> Run:
    task = await tasks.load(run.id, database)
    if task.version:
        return replace(run, outcome="started")
    if reason := await _overlap(tasks, database, schedule):
        return replace(run, outcome="skipped", reason=reason)
    caller = await caller_of(database, run.asked_by or schedule.runs_as)
    if not caller.may("operator", schedule.workspace):
        reason = f"It runs as {caller.actor}, who is no longer an operator here. Change it to take it over."
        return replace(run, outcome="failed", reason=reason)
    try:
        brief = await brief_for(database, settings, schedule, caller)
    except (Misfit, Denied, Forbidden) as error:
        return replace(run, outcome="failed", reason=f"It cannot start as {caller.actor}. {error}")
    await tasks.acting_as(_actor(schedule)).apply(task, Create(brief), f"run:{run.id}", database=database)
    return replace(run, outcome="started")


async def _overlap(tasks: Tasks, database: Database, schedule: Schedule) -> str | None:
    if schedule.timing.overlap == "allow" or schedule.last_task is None:
        return None
    last = await tasks.load(schedule.last_task, database)
    if last.version == 0 or last.deleted or last.status.ended:
        return None
    state = "waited for a person" if last.status.waits_for_person else "had not ended"
    return f"The last run, task {last.id}, {state}."


def _actor(schedule: Schedule) -> str:
    return f"schedule:{schedule.id}"
