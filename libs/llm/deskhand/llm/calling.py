"""When a model call may be made, and when it must stop."""

import hashlib
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from datetime import UTC, datetime, timedelta

from deskhand.events.commands import Defer, Obstruct, RecordAbort, WorkerCommand
from deskhand.events.task import Task
from deskhand.events.task_events import ModelCallAborted, ModelCallDeferred
from deskhand.events.team.quotas import Quotas, overspent
from deskhand.events.values import Role
from deskhand.llm.faults import ModelError
from deskhand.llm.models import Model
from deskhand.runtime.settings import Settings, variable
from deskhand.store import limits, spending
from deskhand.store.database import Database
from deskhand.store.places import place
from deskhand.worker.interruption import Interrupted, unless_interrupted
from deskhand.worker.tasks import Tasks

_LONGEST_UNADVISED_S = 60.0


async def call(
    tasks: Tasks,
    task: Task,
    role: Role,
    settings: Settings,
    model: Model,
    send: Callable[[], Awaitable[None]],
) -> WorkerCommand | None:
    """None once `send` has run to its end, else what to record in its place.

    Raises `Interrupted` if a person stopped the task during `send`, and whatever `send` raises.
    """
    database, endpoint, sent = tasks.database, _endpoint(model), False

    async def in_its_turn() -> WorkerCommand | None:
        nonlocal sent
        async with place(database, endpoint, model.calls_at_once) if model.calls_at_once else nullcontext():
            # Only now, since either limit may have been reached while it stood in line.
            if instead := await _obstacle(database, endpoint, task, role, model, settings.daily_usd):
                return instead
            sent = True
            try:
                await send()
            except ModelError as error:
                if error.rate_limited:
                    await _slow_the_fleet(database, endpoint, task, error)
                raise
            return None

    try:
        return await unless_interrupted(tasks, task, in_its_turn())
    except Interrupted:
        if sent:
            raise
        return RecordAbort(ModelCallAborted(role, model.name))


def _endpoint(model: Model) -> str:
    """Names a model at a server. It is a hash, since an address may hold a password."""
    return hashlib.sha256(f"{model.base_url} {model.served_as}".encode()).hexdigest()


async def _obstacle(
    database: Database, endpoint: str, task: Task, role: Role, model: Model, daily_usd: float
) -> Obstruct | Defer | None:
    today = spending.day_of(datetime.now(UTC))
    spent_usd, wait_s, of_workspace, quota = await limits.check(database, endpoint, today, task.workspace)
    if spent := overspent(Quotas(daily_usd=quota), of_workspace):
        return Obstruct(f"{spent} Resume it, and it goes on when the quota is raised or the day ends.")
    if spent_usd >= daily_usd:
        return Obstruct(
            f"All tasks together have spent ${spent_usd:.6g} today, and the daily cap is ${daily_usd:g}. "
            f"Resume it after raising {variable('daily_usd')}, "
            f"or after the day ends at {spending.end_of(today).isoformat()}."
        )
    if wait_s is not None:
        return Defer(ModelCallDeferred(role, model.name, datetime.now(UTC) + timedelta(seconds=wait_s)))
    return None


async def _slow_the_fleet(database: Database, endpoint: str, task: Task, error: ModelError) -> None:
    """Also gives the call that met the limit its own turn to come back."""
    hold_s = error.retry_after_s or 0.0
    if not hold_s > 0:
        hold_s = min(0.5 * 2 ** min(len(task.trouble.faults), 10), _LONGEST_UNADVISED_S)
    # A longer wait is for a person to hear of. Holding other tasks through it would keep them silent.
    if hold_s <= task.brief.limits.model_retry_s:
        error.retry_after_s = await limits.hold(database, endpoint, hold_s)
