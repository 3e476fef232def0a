"""What metrics and traces are told of a task's course."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from deskhand.events.owed import Work
from deskhand.events.task import Task
from deskhand.events.values import Status
from deskhand.runtime import metrics, tracing


def taken_up(task: Task, work: Work) -> None:
    owed_since = max(task.updated_at, work.not_before or task.updated_at)
    metrics.HOP.record(max((datetime.now(UTC) - owed_since).total_seconds(), 0), work.role)


@contextmanager
def doing(task: Task, work: Work) -> Iterator[None]:
    started = time.monotonic()
    try:
        with tracing.in_task(task.id, work.duty.value, {"deskhand.task.version": task.version}):
            yield
    finally:
        metrics.DUTY.record(time.monotonic() - started, work.role, work.duty)


def changed(before: Task, after: Task) -> None:
    if after.has_slot and not before.has_slot:
        tracing.past(after.id, "queued", before.updated_at, after.updated_at, {})
    if after.status.ended and not before.status.ended:
        metrics.ENDINGS.record(1, after.status)
        _trace_ending(after)


def _trace_ending(task: Task) -> None:
    attributes: tracing.Attributes = {
        "deskhand.task.status": task.status.value,
        "deskhand.task.turns": task.turns,
        "deskhand.workspace.id": task.workspace,
        "deskhand.cost_usd": task.usage.usd,
        **({"error.type": "task_failed"} if task.status is Status.FAILED else {}),
    }
    if task.reopened_at:  # The root has been sent, and a span is sent once.
        tracing.past(task.id, "follow_up", task.reopened_at, task.updated_at, attributes)
    else:
        tracing.past(task.id, "task", task.created_at, task.updated_at, attributes, is_root=True)
