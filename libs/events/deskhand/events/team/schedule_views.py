"""What the HTTP API shows of schedules. These shapes are public: fields are only added."""

from datetime import datetime
from typing import Any

from msgspec import Struct

from deskhand.events.team.schedules import GivenBudget, Missed, Overlap, RunOutcome
from deskhand.events.values import Priority, Status


class CronView(Struct, frozen=True):
    cron: str
    timezone: str
    in_words: str
    next_runs: tuple[datetime, ...]


class RunView(Struct, frozen=True):
    due_at: datetime
    outcome: RunOutcome
    reason: str | None  # Why it was skipped, or could not start.
    task: str | None
    status: Status | None  # The task's, now. None once that is deleted or out of the caller's sight.
    late: bool
    asked_by: str | None  # None when the clock asked.


class ScheduleView(Struct, frozen=True):
    id: str
    name: str
    workspace: str
    cron: str | None
    timezone: str
    missed: Missed
    overlap: Overlap
    in_words: str
    paused: bool
    next_runs: tuple[datetime, ...]
    last_run: RunView | None
    runs_as: str
    description: str
    title: str | None
    params: dict[str, Any]
    priority: Priority
    review: bool
    approve_plan: bool
    budget: GivenBudget
    labels: tuple[str, ...]
    verify: str | None
    output_schema: dict[str, Any] | bool | None
    models: dict[str, str]
    session: str | None
    bot: str
    computer: str | None
    version: int
    created_at: datetime
    created_by: str
    routine: str | None = None  # The id of the one that it plays, with `params` for its values.
    routine_version: int | None = None
    repair: bool | None = None
