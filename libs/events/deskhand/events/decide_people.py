"""What a person may do to a task, and when."""

from typing import assert_never

from deskhand.events import commands as c
from deskhand.events import task_events as e
from deskhand.events.budget import spent_limit
from deskhand.events.decide_workers import answer_all
from deskhand.events.task import Task
from deskhand.events.values import Result, Status

_ACTIVE = (Status.PENDING, Status.IN_PROGRESS)
_RESUMABLE = (Status.PAUSED, Status.NEEDS_HELP)
_LIVE = (*_ACTIVE, *_RESUMABLE, Status.NEEDS_REVIEW)
_SUPERSEDED = Result(
    "not_run", "Not executed: the person wrote before it began, so their approval has lapsed."
)
_REFUSED = Result("not_run", "Not executed: the person did not approve this. Do not try it another way.")


def decide_for_person(task: Task, command: c.PersonCommand) -> list[e.Event]:
    match command:
        case c.Create(brief, opening):
            return [brief, *opening] if task.version == 0 else []
        case c.Say(text, wakes):
            return _say(task, text, wakes)
        case c.Pause():
            _require(task, "paused", _ACTIVE)
            return [e.TaskPaused()]
        case c.TakeOver():
            return _take_over(task)
        case c.Resume():
            return _resume(task, command)
        case c.Approve(seen):
            _require_review(task, "approved", seen)
            return [e.ApprovalGiven() if task.approval else e.ResultApproved()]
        case c.Reject(note, seen):
            _require_review(task, "rejected", seen)
            return _refuse(task, note) if task.approval else [e.ResultRejected(note)]
        case c.Cancel(reason):
            _require(task, "cancelled", _LIVE)
            return [e.TaskCancelled(reason)]
        case c.Move(workspace, position, learns):
            return _move(task, workspace, position, learns)
        case c.Prioritise(priority):
            moved = e.TaskMoved(task.workspace, task.position, priority=priority)
            return [] if priority is task.brief.priority else [moved]
        case c.Delete():
            ending = [] if task.status.ended else [e.TaskCancelled("A person deleted it.")]
            return [] if task.deleted else [*ending, e.TaskDeleted()]
        case _:
            assert_never(command)


def _require(task: Task, done: str, allowed: tuple[Status, ...]) -> None:
    if task.status not in allowed:
        raise c.Forbidden(f"The task is {task.status}. It can be {done} only while {' or '.join(allowed)}.")


def _require_review(task: Task, done: str, seen: int | None) -> None:
    _require(task, done, (Status.NEEDS_REVIEW,))
    if seen is not None and not task.waiting_at <= seen <= task.version:
        raise c.Forbidden(
            f"What waits for review dates from version {task.waiting_at}, so it is not what you saw at "
            f"version {seen}. Look at the task again."
        )


def _say(task: Task, text: str, wakes: bool) -> list[e.Event]:
    """Words never approve anything: to what waits for review, they are a change that is asked for."""
    message = e.MessageSent(text)
    if task.status is Status.CANCELLED:
        raise c.Forbidden("The task is CANCELLED, and hears no more messages. Start a new task.")
    if task.playing and (task.status.ended or task.phase in ("playing", "finishing")):
        raise c.Forbidden(
            "The task plays a routine, so no model reads messages. Steer it, or start a new task."
        )
    if not wakes and (task.status.ended or (task.status is Status.NEEDS_HELP and not task.held)):
        return [message]
    if task.status.ended:
        return [e.TaskReopened(), message]
    if task.approval:
        return [message, *_refuse(task, "")]
    if task.held:  # Approved, and not yet sent. The message may be "No, wait".
        return [message, *answer_all(task.held.reply, task.held.calls, _SUPERSEDED)]
    asks = task.status is Status.NEEDS_HELP and not task.taken_over and not spent_limit(task, task.budget)
    return [message, e.TaskResumed()] if asks or task.status is Status.NEEDS_REVIEW else [message]


def _refuse(task: Task, note: str) -> list[e.Event]:
    unrun = answer_all(task.held.reply, task.held.calls, _REFUSED) if task.held else []
    if task.phase == "playing":  # A routine knows no other way.
        return [e.ApprovalRefused(note), *unrun, e.TaskCancelled(f"Step {task.step + 1} was not approved.")]
    return [e.ApprovalRefused(note), *unrun]


def _move(task: Task, workspace: str, position: float | None, learns: bool) -> list[e.Event]:
    if workspace == task.workspace:
        return [] if position in (None, task.position) else [e.TaskMoved(workspace, position)]
    if task.lease or task.has_slot or task.pending or task.held or task.awaited:
        raise c.Forbidden(
            "The task is at work with the computers and secrets of its workspace. "
            "Move it before it starts, or when it has ended and given up its computer."
        )
    if task.brief.computer and not task.status.ended:
        raise c.Forbidden(f"The task needs the computer {task.brief.computer.name}, which stays where it is.")
    return [e.TaskMoved(workspace, position, learns)]


def _take_over(task: Task) -> list[e.Event]:
    _require(task, "taken over", (Status.IN_PROGRESS, *_RESUMABLE))
    if task.lease is None or task.lease.screen is None or task.lease.closing:
        raise c.Forbidden("The task has no open computer to take over. Pause it or send a message instead.")
    if task.taken_over:
        raise c.Forbidden("The task is already taken over. Resume it to hand control back.")
    return [e.TaskTakenOver()]


def _resume(task: Task, resume: c.Resume) -> list[e.Event]:
    _require(task, "resumed", _RESUMABLE)
    budget = task.budget.changed(resume.usd, resume.turns, resume.seconds)
    if limit := spent_limit(task, budget):
        raise c.Forbidden(f"{limit} Give a larger budget to resume it.")
    return [e.TaskResumed(budget if budget != task.budget else None, resume.models)]
