"""Calls with effects outside any computer. The task's own log is their journal."""

import secrets
from collections.abc import Awaitable, Callable

from deskhand.events.commands import BeginCall, RecordAnswer
from deskhand.events.task import Task
from deskhand.events.task_events import CallAnswered, CallBegun
from deskhand.events.values import Result
from deskhand.runtime.errors import Unavailable
from deskhand.worker.tasks import Tasks

UNKNOWN = Result(
    "unknown",
    "Outcome unknown: this call was begun and its answer was lost, so it may or may not have taken effect. "
    "It has not been repeated. Check before you make it again.",
)


async def once(
    tasks: Tasks,
    task: Task,
    index: int,
    make: Callable[[], Awaitable[Result]],
    *,
    is_idempotent: bool = False,
) -> Result:
    """The one result of the pending call `index`. One that is not idempotent is made at most once."""
    assert task.pending is not None, "Only a pending reply has calls to make."
    reply = task.pending.reply
    cause = f"call:{reply}.{index}:{secrets.token_hex(4)}"
    task, events = await tasks.apply(await tasks.load(task.id), BeginCall(reply, index), cause)
    if _answer_in(task, reply, index) is None:
        is_ours = any(isinstance(each.event, CallBegun) for each in events)
        result = await make() if is_ours or is_idempotent else UNKNOWN
        task, _ = await tasks.apply(task, RecordAnswer(CallAnswered(reply, index, result)), cause)
    answer = _answer_in(task, reply, index)
    assert answer is not None, "A call that has begun takes an answer."
    return answer


def _answer_in(task: Task, reply: int, index: int) -> Result | None:
    if task.pending is None or task.pending.reply != reply:
        raise Unavailable("Another executor has answered these calls.")
    return task.pending.begun.get(index)
