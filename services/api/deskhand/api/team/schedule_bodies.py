"""From a request about a schedule to the event that sets it."""

from datetime import datetime
from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta, UnsetType
from msgspec.structs import asdict, replace

from deskhand.api.bodies import Body, BudgetBody, Label, ModelsBody, Name, NewTask, Text
from deskhand.api.briefs import brief_of
from deskhand.api.problems import invalid
from deskhand.api.routines.bodies import Number
from deskhand.api.team.lookup import checked_name
from deskhand.events.team.rights import Caller
from deskhand.events.team.routines import ROUTINES, Routine
from deskhand.events.team.schedules import (
    GivenBudget,
    Missed,
    Overlap,
    RoutineJob,
    Schedule,
    ScheduleSet,
    TaskJob,
    Timing,
)
from deskhand.events.team.workspaces import WORKSPACES
from deskhand.events.values import DEFAULT, Priority
from deskhand.routines.firing import brief_for_routine, first_due
from deskhand.runtime.settings import Settings
from deskhand.store.database import Database
from deskhand.worker import cron
from deskhand.worker.assignment import assign, one
from deskhand.worker.tasks import Tasks


class NewSchedule(NewTask, frozen=True, kw_only=True):
    """With the fields of a task, but for `files` and `run_at`."""

    name: str
    description: Text | None = None  # type: ignore[assignment]
    cron: str | None = None
    timezone: str | None = None
    missed: Missed | None = None
    overlap: Overlap | None = None
    routine: Annotated[Name, Meta(description="One to play, with `params` for its values.")] | None = None
    routine_version: Number | None = None
    repair: bool | None = None


class ScheduleChange(Body, frozen=True):
    """A field that is given replaces what was there. With null it goes back to its default."""

    name: str | UnsetType = UNSET
    cron: str | UnsetType | None = UNSET
    timezone: str | UnsetType | None = UNSET
    missed: Missed | UnsetType | None = UNSET
    overlap: Overlap | UnsetType | None = UNSET
    description: Text | UnsetType | None = UNSET
    title: Annotated[str, Meta(max_length=200)] | UnsetType | None = UNSET
    params: dict[str, Any] | UnsetType | None = UNSET
    priority: Priority | UnsetType | None = UNSET
    review: bool | UnsetType | None = UNSET
    approve_plan: bool | UnsetType | None = UNSET
    budget: BudgetBody | UnsetType | None = UNSET
    labels: Annotated[list[Label], Meta(max_length=20)] | UnsetType | None = UNSET
    verify: Text | UnsetType | None = UNSET
    output_schema: dict[str, Any] | bool | UnsetType | None = UNSET
    model: str | UnsetType | None = UNSET
    models: ModelsBody | UnsetType | None = UNSET
    session: Name | UnsetType | None = UNSET
    bot: Name | UnsetType | None = UNSET
    computer: str | UnsetType | None = UNSET
    workspace: Name | UnsetType = UNSET
    routine: Name | UnsetType | None = UNSET
    routine_version: Number | UnsetType | None = UNSET
    repair: bool | UnsetType | None = UNSET


def as_if_new(schedule: Schedule, change: ScheduleChange) -> NewSchedule:
    """So that the whole of it is checked again, against the rights of whoever changes it."""
    had = {"name": schedule.name, "workspace": schedule.workspace} | asdict(schedule.timing)
    had |= asdict(schedule.job) | ({} if change.model is UNSET else {"models": None})
    if change.routine is not UNSET:
        had |= {"routine_version": None} | ({} if change.routine else {"repair": None})
    return msgspec.convert(msgspec.to_builtins(had) | msgspec.to_builtins(change), NewSchedule)


async def setting_of(
    tasks: Tasks,
    database: Database,
    settings: Settings,
    caller: Caller,
    schedule: Schedule,
    new: NewSchedule,
    now: datetime,
) -> ScheduleSet:
    name, timing = checked_name(new.name, schedule.name or None), _timing(new)
    if new.files:
        raise invalid("files", "a schedule keeps none. Use `params`, or put them on a named computer.")
    if new.run_at is not None:
        raise invalid("run_at", "a schedule's times come from `cron`. For one time, create a task.")
    if routine := await _routine_of(database, caller, new):
        new = replace(new, workspace=routine.workspace)
    description = new.description if new.description and new.description.strip() else name
    brief, wish = await brief_of(tasks, caller, settings, replace(new, description=description))
    assigned = await assign(database, caller, brief, wish)
    if schedule.version and assigned.workspace != schedule.workspace:
        raise invalid("workspace", "a schedule stays where its runs are. Create one in the other workspace.")
    job = TaskJob(
        description=brief.description,
        title=brief.title,
        params=brief.params,
        priority=brief.priority,
        review=brief.review,
        approve_plan=brief.approve_plan,
        budget=GivenBudget(**asdict(new.budget or BudgetBody())),
        labels=brief.labels,
        verify=brief.verify,
        output_schema=brief.output_schema,
        models=brief.models,
        session=brief.session,
        bot=assigned.bot.id if assigned.bot else DEFAULT,
        computer=assigned.computer.id if assigned.computer and wish.computer else None,
    )
    if routine:
        played: dict[str, Any] = {
            "routine": routine.id,
            "routine_version": new.routine_version,
            "repair": new.repair is not False,
        }
        job = RoutineJob(**asdict(job) | played)
        await brief_for_routine(database, settings, job, caller)
    # With the same times, a run that is due this very moment must not be lost.
    same_times = (timing.cron, timing.timezone) == (schedule.timing.cron, schedule.timing.timezone)
    next_at = schedule.next_at if same_times and schedule.next_at else first_due(schedule, timing, now)
    return ScheduleSet(name, assigned.workspace, timing, job, caller.actor, next_at)


async def _routine_of(database: Database, caller: Caller, new: NewSchedule) -> Routine | None:
    if new.routine is None:
        for field in ("routine_version", "repair"):
            if getattr(new, field) is not None:
                raise invalid(field, "it only goes with `routine`.")
        return None
    for field in ("verify", "output_schema", "review", "approve_plan", "session"):
        if getattr(new, field):
            raise invalid(field, "it does not go with `routine`, which has its own steps and checks.")
    if not all(isinstance(value, str) for value in (new.params or {}).values()):
        raise invalid("params", "a routine's values are text. Put each in quotes.")
    near = new.workspace and (await one(database, caller, WORKSPACES, new.workspace)).id
    routine = await one(database, caller, ROUTINES, new.routine, near)
    if near not in (None, routine.workspace):
        raise invalid("routine", "it is in another workspace. Export it, and import it in this one.")
    return routine


def _timing(new: NewSchedule) -> Timing:
    usual = Timing()
    return Timing(
        None if new.cron is None else cron.checked_line(new.cron),
        usual.timezone if new.timezone is None else cron.checked_zone(new.timezone),
        new.missed or usual.missed,
        new.overlap or usual.overlap,
    )
