"""evolve(task, event) -> task: what is true now. It never refuses, since the event has happened."""

from collections.abc import Iterable
from functools import reduce
from typing import assert_never

from msgspec.structs import replace

from deskhand.events import task_events as e
from deskhand.events.envelope import Recorded
from deskhand.events.task import Conversation, Exchange, Lease, Pending, Summary, Task, Trouble
from deskhand.events.values import Role, Status

_DEEDS_KEPT, _PICTURES_KEPT, _BLOCKED_KEPT = 40, 8, 20
# No call or action takes longer, so a longer silence was an outage, which no budget pays for.
_LONGEST_WORK_S = 900.0
_NEWS = (
    e.PlanMade,
    e.ActionFinished,
    e.StepJudged,
    e.MessageSent,
    e.TaskResumed,
    e.ResultRejected,
    e.DesktopRestarted,
    e.ComputerReleased,
    e.ComputerLost,
)


def fold(task: Task, history: Iterable[Recorded]) -> Task:
    return reduce(evolve, history, task)


def evolve(task: Task, recorded: Recorded) -> Task:
    event = recorded.event
    worked_s = (recorded.at - task.updated_at).total_seconds() if task.has_slot else 0.0
    task = replace(
        task,
        version=recorded.version,
        updated_at=recorded.at,
        worked_s=task.worked_s + min(max(worked_s, 0.0), _LONGEST_WORK_S),
        untold=(*task.untold, recorded) if isinstance(event, _NEWS) else task.untold,
    )
    if isinstance(event, e.CourseEvent):
        task = _course(task, event)
    elif isinstance(event, e.WorkEvent):
        task = _work(task, event)
    else:
        task = _computer(task, event)
    waits = task.status is not Status.IN_PROGRESS or task.not_before is not None or task.lacks_computer
    return replace(task, has_slot=False) if waits else task


# Whether the task runs, waits or has ended


def _course(task: Task, event: e.CourseEvent) -> Task:
    match event:
        case e.TaskCreated(budget=budget, run_at=run_at):
            return replace(task, brief=event, budget=budget, not_before=run_at, created_at=task.updated_at)
        case e.TaskAdmitted():
            return replace(task, status=Status.IN_PROGRESS, has_slot=True, not_before=None, reason=None)
        case e.MessageSent(text):
            return _back_to_work(replace(task, messages=(*task.messages, text)))
        case e.HelpNeeded(reason):
            return _wait(task, Status.NEEDS_HELP, reason)
        case e.TaskPaused():
            return _interrupt(_wait(task, Status.PAUSED, "A person paused it."))
        case e.TaskTakenOver():
            if task.status is not Status.NEEDS_HELP:
                task = _wait(task, Status.PAUSED, "A person has taken over its computer.")
            task = replace(task, taken_over=True, waiting_since=task.updated_at)
            return _interrupt(_with_lease(task, collected=False))
        case e.TaskResumed(budget):
            return _go_on(replace(task, budget=budget or task.budget))
        case e.ReviewRequested():
            task = replace(task, report=task.closing_text)
            return _wait(task, Status.NEEDS_REVIEW, "Its result waits to be approved or rejected.")
        case e.ResultApproved():
            return _go_on(replace(task, approved=True))
        case e.ResultRejected(note):
            messages = (*task.messages, note) if note.strip() else task.messages
            return _go_on(_back_to_work(replace(task, messages=messages)))
        case e.TaskCompleted(report):
            return _end(replace(task, report=report), Status.COMPLETED, None)
        case e.TaskFailed(reason):
            return _end(task, Status.FAILED, reason)
        case e.TaskCancelled(reason):
            return _end(task, Status.CANCELLED, reason)
        case e.TaskDeleted():
            return replace(task, deleted=True)
        case _:
            assert_never(event)


def _wait(task: Task, status: Status, reason: str) -> Task:
    return replace(task, status=status, reason=reason, waiting_since=task.updated_at)


def _go_on(task: Task) -> Task:
    if task.taken_over:
        task = _interrupt(replace(task, taken_over=False))
    started = (
        task.intent is not None or task.lease is not None or task.last_reply > 0 or task.trouble != Trouble()
    )
    status = Status.IN_PROGRESS if started else Status.PENDING
    not_before = None if task.trouble.faults else task.not_before  # A retry's wait ends; `run_at` stands.
    return replace(task, status=status, reason=None, trouble=Trouble(), not_before=not_before)


def _end(task: Task, status: Status, reason: str | None) -> Task:
    task = replace(task, status=status, reason=reason, taken_over=False)
    return _interrupt(_with_lease(task, closing=True))


def _interrupt(task: Task) -> Task:
    """Raise the epoch: whatever the last driver meant to do must not happen any more."""
    task = replace(task, interrupted_at=task.version)
    return _with_lease(task, epoch=task.lease.epoch + 1) if task.lease else task


def _back_to_work(task: Task) -> Task:
    """Reopen a step that is being judged or wrapped up, because something has changed."""
    if task.phase not in ("judging", "finishing") or task.status.ended:
        return task
    return replace(task, phase="working", step_reports=task.step_reports[: task.step], report=None)


# Plan, act, judge


def _work(task: Task, event: e.WorkEvent) -> Task:
    match event:
        case e.PlanMade(intent, steps):
            # A conversation's tools are frozen, so taking up a computer needs a new one.
            conversation = task.conversation if task.uses_computer or intent == "answer" else None
            task = replace(task, intent=intent, conversation=conversation, setbacks=(), deeds=())
            return replace(task, plan=task.plan[: task.step] + steps, phase="working")
        case e.ModelReplied():
            task = replace(task, usage=task.usage + event.usage)
            return task if event.late else _replied(task, event)
        case e.ModelCallFailed():
            task = replace(task, usage=task.usage + event.usage)
            return task if event.late else _call_failed(task, event)
        case e.ActionFinished(index=index):
            unanswered = task.pending if task.pending and index + 1 < len(task.pending.calls) else None
            task = replace(task, pending=unanswered, deeds=(*task.deeds, event)[-_DEEDS_KEPT:])
            blocked = tuple(dict.fromkeys(task.blocked + event.result.blocked))[:_BLOCKED_KEPT]
            return _with_lease(replace(task, blocked=blocked), collected=False)
        case e.SummaryMade(text, through):
            summary = Summary(task.version, through, text)
            return replace(task, conversation=None, summaries=(*task.summaries, summary))
        case e.AttemptEnded(text):
            return replace(task, phase="judging", closing_text=text)
        case e.StepJudged():
            return _judged(task, event)
        case _:
            assert_never(event)


def _replied(task: Task, reply: e.ModelReplied) -> Task:
    trouble = (
        Trouble(reply.role, (*task.trouble_of(reply.role).flaws, reply.flaw)) if reply.flaw else Trouble()
    )
    task = replace(task, last_reply=task.version, trouble=trouble)
    if reply.role is not Role.EXECUTOR:
        return task
    if reply.flaw and reply.flaw.kind == "too_long":
        return _with_conversation(task, overflowed=True)
    conversation = _grown(task.conversation or Conversation(reply.request.setup), reply, task.version)
    return replace(
        task,
        turns=task.turns + 1,
        conversation=conversation,
        untold=tuple(news for news in task.untold if news.version > reply.built_from),
        pending=Pending(task.version, reply.calls, task.lease, conversation.seen) if reply.calls else None,
    )


def _grown(conversation: Conversation, reply: e.ModelReplied, version: int) -> Conversation:
    request = reply.request
    exchange = Exchange(version, request.prompt, None if reply.flaw else reply.blocks)
    return replace(
        conversation,
        exchanges=(*conversation.exchanges, exchange),
        thinking_after=version if reply.cleaned else conversation.thinking_after,
        images=conversation.images + len(request.images),
        seen=(*(image.sha256 for image in reversed(request.images)), *conversation.seen)[:_PICTURES_KEPT],
        tokens=reply.usage.input_tokens + reply.usage.output_tokens,
        size=conversation.size + sum(blob.size for blob in (request.prompt, reply.blocks, *request.images)),
    )


def _call_failed(task: Task, failure: e.ModelCallFailed) -> Task:
    trouble = task.trouble_of(failure.role)
    trouble = replace(
        trouble, faults=(*trouble.faults, failure.fault), since=trouble.since or task.updated_at
    )
    task = replace(task, trouble=trouble, not_before=failure.retry_at)
    match failure.fault:
        case "transient" if task.status is Status.IN_PROGRESS:
            return replace(task, reason=f"It will ask the model again. {failure.message}")
        case "too_long" if failure.role is Role.EXECUTOR:
            return _with_conversation(task, overflowed=True)
        case "stale_thinking":
            return _with_conversation(task, thinking_after=task.version)
        case "model_withheld":
            return replace(task, withheld_models=(*task.withheld_models, failure.model))
        case _:
            return task


def _judged(task: Task, judged: e.StepJudged) -> Task:
    if judged.verdict == "success":
        task = replace(task, step_reports=(*task.step_reports, task.closing_text), setbacks=())
        if task.on_last_step:
            # A background job may have written files since the last action.
            return _with_lease(replace(task, phase="finishing"), collected=False)
        return replace(task, phase="working", step=task.step + 1, deeds=())
    task = replace(task, setbacks=(*task.setbacks, judged))
    if judged.verdict == "replan":
        return replace(task, phase="planning", replans=task.replans + 1)
    return replace(task, phase="working")


def _with_conversation(task: Task, **changes: object) -> Task:
    return replace(task, conversation=replace(task.conversation, **changes)) if task.conversation else task


# The computer


def _computer(task: Task, event: e.ComputerEvent) -> Task:
    match event:
        case e.ComputerLeased(machine, computer, epoch, kind):
            return replace(task, lease=Lease(machine, computer, epoch, fenced_epoch=epoch, kind=kind))
        case e.ComputerOpened(width, height, boot, abilities):
            return _with_lease(task, screen=(width, height), boot=boot, abilities=abilities)
        case e.DesktopRestarted(boot):
            return _with_lease(replace(task, interrupted_at=task.version), boot=boot)
        case e.OutputsCollected(files):
            return _with_lease(replace(task, outputs=files, stranded=False), collected=True)
        case e.ComputerFenced(epoch):
            return _with_lease(task, fenced_epoch=epoch)
        case e.ComputerExpired():
            return _interrupt(_with_lease(replace(task, taken_over=False), closing=True))
        case e.ComputerReleased():
            return replace(task, lease=None)
        case e.ComputerLost():
            # Result files that went down with the computer have to be made again.
            if task.lease and not task.lease.collected:
                task = replace(_back_to_work(task), stranded=task.brief.computer is not None)
            return replace(task, lease=None, taken_over=False, interrupted_at=task.version)
        case _:
            assert_never(event)


def _with_lease(task: Task, **changes: object) -> Task:
    return replace(task, lease=replace(task.lease, **changes)) if task.lease else task
