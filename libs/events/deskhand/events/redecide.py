"""Given the commands that a stored history implies, do today's rules decide the same events?"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby, takewhile
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from deskhand.events import commands as c
from deskhand.events import task_events as e
from deskhand.events.decide import decide
from deskhand.events.envelope import Recorded
from deskhand.events.evolve import fold
from deskhand.events.imports import imported_part
from deskhand.events.owed import Duty, Work, owed, owed_to_memory
from deskhand.events.task import Task
from deskhand.events.values import Priority

T = TypeVar("T")

_CRASH = re.compile(r"deskhand could not (\w+) for this task: (.*)", re.DOTALL)
_LONGEST_APPEND = 2000
_NOT_OWED = Work(Duty.REMEMBER, "")


class Disagreement(Struct, frozen=True):
    version: int
    stored: e.Event | None  # None where today's rules add an event.
    today: e.Event | None  # None where they decide nothing more.


def disagreements(history: Sequence[Recorded]) -> Iterator[Disagreement]:
    """After each, it goes on from what is stored."""
    task = fold(Task(history[0].stream_id if history else ""), imported_part(history))
    while rest := history[task.version : task.version + _LONGEST_APPEND]:
        first = rest[0]
        append = [*next(groupby(rest, _origin))[1]]
        stored = [each.event for each in append]
        # Without a cause, or while a worker's clock is behind, appends cannot be told apart.
        is_one = bool(first.cause) and first.at != task.updated_at
        outcomes = [_decided(task, command, first) for command in _implied(task, stored, first)] or [[]]
        agreeing = [
            len(each)
            for each in outcomes
            if each and _shared(stored, each) == len(each) and (len(each) == len(stored) or not is_one)
        ]
        if not agreeing:
            nearest = max(outcomes, key=lambda each: (_shared(stored, each), bool(each)))
            place = _shared(stored, nearest)
            yield Disagreement(first.version + place, _nth(stored, place), _nth(nearest, place))
        task = fold(task, append[: max(agreeing, default=len(append) if is_one else 1)])


def _origin(recorded: Recorded) -> object:
    return recorded.at, recorded.actor, recorded.cause


def _decided(task: Task, command: c.Command, first: Recorded) -> list[e.Event]:
    with suppress(c.Forbidden):
        return decide(task, command, first.at)
    return []


def _shared(stored: Sequence[e.Event], today: Sequence[e.Event]) -> int:
    return len([*takewhile(lambda pair: _is_same(*pair), zip(stored, today, strict=False))])


def _is_same(stored: e.Event, today: e.Event) -> bool:
    match stored, today:  # Earlier releases did not write these fields.
        case e.TaskFailed(report=None), e.TaskFailed() as failed:
            today = replace(failed, report=None)
        case e.TaskMoved(learns=None), e.TaskMoved() as moved:
            today = replace(moved, learns=None)
    return stored == today


def _nth(events: Sequence[e.Event], place: int) -> e.Event | None:
    return events[place] if place < len(events) else None


def _first(kind: type[T], events: Sequence[e.Event]) -> T | None:
    return next((each for each in events if isinstance(each, kind)), None)


def _implied(task: Task, events: Sequence[e.Event], first: Recorded) -> Iterator[c.Command]:
    """Each command that could have led to `events`, or to the first few of them."""
    yield from _from_people(task, events)
    yield from _from_models(task, events, first)
    yield from _from_workers(task, events)
    yield from _from_keeping(task, events, first)
    for event in events:
        if isinstance(event, e.TaskFailed) and (crash := _CRASH.fullmatch(event.reason)):
            yield from (c.RecordCrash(work, crash[2]) for work in owed(task) if work.duty == crash[1])


def _from_people(task: Task, events: Sequence[e.Event]) -> list[c.Command]:
    match events:
        case [e.TaskCreated() as brief, e.TaskForked() as forked, e.MessageSent() as said, *_]:
            return [c.Create(brief, (forked, said))]
        case [e.TaskCreated() as brief, e.TaskForked() as forked, *_]:
            return [c.Create(brief, (forked,))]
        case [e.TaskCreated() as brief, *_]:
            return [c.Create(brief), c.Dismiss(brief)]
        case [e.MessageSent(text), *_] | [e.TaskReopened(), e.MessageSent(text), *_]:
            return [c.Say(text), c.Say(text, wakes=False)]
        case [e.TaskPaused(), *_]:
            return [c.Pause()]
        case [e.TaskTakenOver(), *_]:
            return [c.TakeOver()]
        case [e.TaskResumed(budget, models), *_]:
            budget = budget or task.budget
            return [c.Resume(budget.usd, budget.turns, budget.seconds, models)]
        case [e.TaskMoved(priority=Priority() as priority), *_]:
            return [c.Prioritise(priority)]
        case [e.TaskMoved() as moved, *_]:
            return [c.Move(moved.workspace, moved.position, bool(moved.learns))]
        case [e.ApprovalGiven() | e.ResultApproved(), *_]:
            return [c.Approve()]
        case [e.ApprovalRefused(note) | e.ResultRejected(note), *_]:
            return [c.Reject(note)]
        case [e.TaskCancelled(reason), *_]:
            return [c.Cancel(reason), c.Delete()]
        case [e.TaskDeleted(), *_]:
            return [c.Delete()]
        case _:
            return []


def _from_models(task: Task, events: Sequence[e.Event], first: Recorded) -> list[c.Command]:
    call, after = events[0], _nth(events, 1)
    remembered = owed_to_memory(task) or _NOT_OWED
    match call:
        case e.ModelReplied(aside=True) | e.ModelCallFailed(aside=True) | e.ModelCallAborted():
            if isinstance(after, e.MemoryEvent):
                return [c.RecordMemory(remembered, after, call)]
            if isinstance(call, e.ModelCallAborted):
                return [c.RecordAbort(call)]
            return [c.RecordMemory(_NOT_OWED, e.LessonsFiled(), call)]
        case e.ModelReplied():
            meaning = after if isinstance(after, c.Meaning) else None
            approval = after if isinstance(after, e.ApprovalRequested) else None
            return [c.RecordReply(replace(call, late=False), meaning, approval)]
        case e.ModelCallFailed(retry_at=retry_at):
            too_long_s = task.brief.limits.model_retry_s + 1
            delay_s = (retry_at - first.at).total_seconds() if retry_at else too_long_s
            return [c.RecordFailure(replace(call, late=False, retry_at=None), delay_s)]
        case e.ModelCallDeferred():
            return [c.Defer(call)]
        case _:
            return [c.RecordMemory(remembered, call)] if isinstance(call, e.MemoryEvent) else []


def _from_workers(task: Task, events: Sequence[e.Event]) -> list[c.Command]:
    event, computer = events[0], task.lease.computer if task.lease else ""
    match events:
        case [e.TaskAdmitted(), *_]:
            return [c.Admit()]
        case [e.ComputerLeased(machine, leased, epoch, _, boot), *_]:
            return [c.Admit(machine, epoch, (leased, boot) if boot else None)]
        case [e.StepBegun() as begun, e.ApprovalRequested() as approval, *_]:
            return [c.RecordPlay(task.version, begun, approval)]
        case [e.PlayStarted() | e.StepBegun() | e.RepairFiled() as news, *_]:
            return [c.RecordPlay(task.version, news)]
        case [e.HelpNeeded(reason), *_]:
            return [c.Obstruct(reason)]
        case [e.CallBegun(reply, index), *_]:
            return [c.BeginCall(reply, index)]
        case [e.CallAnswered() as answer, *_]:
            return [c.RecordAnswer(answer), c.BeginCall(answer.reply, answer.index)]
        case [e.ActionFinished(), *_]:
            lost = _first(e.ComputerLost, events)
            return [*_results(task, events), *([c.RecordComputer(computer, lost)] if lost else [])]
        case [e.VerifyRan(result), *_]:
            return [c.RecordVerification(task.version, result)]
        case [e.DesktopRestarted(boot) as restart, e.VerifyRan(result), *_]:
            return [c.RecordVerification(task.version, result, boot), c.RecordComputer(computer, restart)]
        case [e.NoticeTried() as tried, *_]:
            return [c.RecordNotice(tried, each.tries) for each in task.notices]
    if isinstance(event, e.FamilyEvent):
        return [c.RecordFamily(event)]
    return [c.RecordComputer(computer, event), c.Evict()] if isinstance(event, e.ComputerEvent) else []


def _from_keeping(task: Task, events: Sequence[e.Event], first: Recorded) -> list[c.Command]:
    if isinstance(dropped := events[0], e.ScreenshotsDropped):
        return [c.DropScreenshots(task.version, dropped.hashes)]
    if restored := _first(e.TaskRestored, events):
        return [c.Restore(restored.backed_up_at)]
    return [c.Restore(first.at)] if first.cause.startswith("restore:") else []  # Of one that had ended.


def _results(task: Task, events: Sequence[e.Event]) -> list[c.Command]:
    count = len(task.pending.calls) if task.pending else 0
    results = tuple(each.result for each in events[:count] if isinstance(each, e.ActionFinished))
    if task.pending is None or len(results) < count:
        return []
    ordered = takewhile(lambda each: isinstance(each, e.ChildOrdered), events[count : 2 * count])
    orders = {index: each for index, each in enumerate(ordered) if isinstance(each, e.ChildOrdered)}
    after = events[count + len(orders) :]
    restart = _first(e.DesktopRestarted, after[:1])
    done = c.RecordResults(task.pending.reply, results, restart.boot if restart else 0, None, orders)
    asked = _first(e.HelpNeeded, after[:2])
    return [done, *([replace(done, question=c.Question(0, asked.reason, asked.computer))] if asked else [])]
