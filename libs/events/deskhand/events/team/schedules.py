"""A schedule: a job, and when to start it. Times are worked out elsewhere and arrive in the events."""

from datetime import datetime
from typing import Any, Literal, assert_never

from msgspec import Struct
from msgspec.structs import replace

from deskhand.events.team.records import Record, Stream
from deskhand.events.values import DEFAULT, Priority

Missed = Literal["once", "skip"]
Overlap = Literal["skip", "allow"]
RunOutcome = Literal["starting", "started", "skipped", "failed"]


class Timing(Struct, frozen=True):
    cron: str | None = None  # With none, it runs only when asked.
    timezone: str = "UTC"
    missed: Missed = "once"
    overlap: Overlap = "skip"


class GivenBudget(Struct, frozen=True):
    """None is what the settings say at the time of each run."""

    usd: float | None = None
    turns: int | None = None
    seconds: float | None = None


class TaskJob(Struct, frozen=True, tag="task"):
    description: str
    title: str | None = None
    params: dict[str, Any] = {}
    priority: Priority = Priority.MEDIUM
    review: bool = False
    approve_plan: bool = False
    budget: GivenBudget = GivenBudget()
    labels: tuple[str, ...] = ()
    verify: str | None = None
    output_schema: dict[str, Any] | bool | None = None
    models: dict[str, str] = {}
    session: str | None = None
    bot: str = DEFAULT  # An id.
    computer: str | None = None  # An id. None leaves the choice to the session and the bot.

    @property
    def uses(self) -> tuple[str, ...]:
        return tuple(each for each in (self.bot, self.computer) if each and each != DEFAULT)


class RoutineJob(TaskJob, frozen=True, kw_only=True, tag="routine"):
    """`params` are its values."""

    routine: str  # An id.
    routine_version: int | None = None  # None is the latest at each run.
    repair: bool = True

    @property
    def uses(self) -> tuple[str, ...]:
        return (*super().uses, self.routine)


Job = TaskJob | RoutineJob


class Run(Struct, frozen=True):
    id: str  # Its task gets the same.
    due_at: datetime
    asked_by: str | None = None  # None when the clock asked.
    late: bool = False
    outcome: RunOutcome = "starting"
    reason: str | None = None


class ScheduleSet(Struct, frozen=True, tag="schedule_set"):
    """Creates or changes it."""

    name: str
    workspace: str
    timing: Timing
    job: Job
    runs_as: str
    next_at: datetime | None


class SchedulePaused(Struct, frozen=True, tag="schedule_paused"):
    pass


class ScheduleResumed(Struct, frozen=True, tag="schedule_resumed"):
    runs_as: str
    next_at: datetime | None


class ScheduleDeleted(Struct, frozen=True, tag="schedule_deleted"):
    pass


class RunFellDue(Struct, frozen=True, tag="run_fell_due"):
    """It is in the log before its task is, so that any scheduler can finish the job."""

    run: Run
    next_at: datetime | None


class RunSettled(Struct, frozen=True, tag="run_settled"):
    run: Run


ScheduleEvent = ScheduleSet | SchedulePaused | ScheduleResumed | ScheduleDeleted | RunFellDue | RunSettled


class Schedule(Record, frozen=True, kw_only=True):
    timing: Timing = Timing()
    job: Job = TaskJob("")
    runs_as: str = ""  # The actor whose rights it has.
    paused: bool = False
    next_at: datetime | None = None
    served_until: datetime | None = None  # The last time of the clock that has had its run.
    starting: Run | None = None
    last_run: Run | None = None
    last_task: str | None = None

    @property
    def uses(self) -> tuple[str, ...]:
        return self.job.uses

    @property
    def due_at(self) -> datetime | None:
        return self.starting.due_at if self.starting else self.next_at


def evolve_schedule(schedule: Schedule, event: ScheduleEvent) -> Schedule:
    match event:
        case ScheduleSet(name, workspace, timing, job, runs_as, next_at):
            schedule = replace(schedule, name=name, workspace=workspace, timing=timing, job=job)
            return replace(schedule, runs_as=runs_as, next_at=None if schedule.paused else next_at)
        case SchedulePaused():
            return replace(schedule, paused=True, next_at=None)
        case ScheduleResumed(runs_as, next_at):
            return replace(schedule, paused=False, runs_as=runs_as, next_at=next_at)
        case ScheduleDeleted():
            return replace(schedule, deleted=True, next_at=None, starting=None)
        case RunFellDue(run, next_at):
            served_until = schedule.served_until if run.asked_by else run.due_at
            return replace(schedule, starting=run, next_at=next_at, served_until=served_until)
        case RunSettled(run):
            last_task = run.id if run.outcome == "started" else schedule.last_task
            return replace(schedule, starting=None, last_run=run, last_task=last_task)
        case _:
            assert_never(event)


def decide_schedule(schedule: Schedule, *events: ScheduleEvent) -> list[ScheduleEvent]:
    """Those that change something."""
    decided = []
    for event in events:
        if not schedule.deleted and (after := evolve_schedule(schedule, event)) != schedule:
            decided.append(event)
            schedule = after
    return decided


SCHEDULES: Stream[Schedule, ScheduleEvent] = Stream("schedule", Schedule, ScheduleEvent, evolve_schedule)
