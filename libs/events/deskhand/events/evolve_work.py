"""Plan, act, judge."""

from typing import assert_never

from msgspec.structs import replace

from deskhand.events import task_events as e
from deskhand.events.changes import with_lease
from deskhand.events.ruts import Rut
from deskhand.events.task import DEEDS_KEPT, Conversation, Evidence, Exchange, Pending, Summary, Task, Trouble
from deskhand.events.values import Result, Role, Status, Usage

_PICTURES_KEPT, _BLOCKED_KEPT = 8, 20
_NO_ATTEMPT = e.AttemptEnded("")


def evolve_work(task: Task, event: e.WorkEvent) -> Task:
    match event:
        case e.PlanMade():
            return _planned(task, event)
        case e.ModelReplied():
            task = _paid(task, event.role, event.usage)
            return task if event.late or event.aside else _replied(task, event)
        case e.ModelCallFailed():
            task = _paid(task, event.role, event.usage)
            return task if event.late or event.aside else _call_failed(task, event)
        case e.ModelCallAborted(role, _, usage):
            return _paid(task, role, usage)
        case e.ModelCallDeferred(_, model, until):
            reason = f"It waits until {until.isoformat(timespec='seconds')}: {model} is at its rate limit."
            return replace(task, not_before=until, reason=reason)
        case e.CallBegun(_, index):
            return _with_begun(task, index, None)
        case e.CallAnswered(_, index, result):
            return _with_begun(task, index, result)
        case e.ActionFinished():
            return _acted(task, event)
        case e.SummaryMade(text, through):
            summary = Summary(task.version, through, text)
            return replace(task, conversation=None, summaries=(*task.summaries, summary))
        case e.AttemptEnded():
            return replace(task, phase="judging", attempt=event, evidence=Evidence(), rut=Rut())
        case e.VerifyRan(result):
            return replace(task, evidence=replace(task.evidence, verification=result))
        case e.LooksRequested(looks):
            so_far = task.evidence
            looks = tuple(dict.fromkeys(so_far.looks + looks))
            return replace(task, evidence=replace(so_far, looks=looks, look_rounds=so_far.look_rounds + 1))
        case e.StepJudged():
            return _judged(task, event)
        case _:
            assert_never(event)


def _planned(task: Task, made: e.PlanMade) -> Task:
    if made.intent != task.intent:
        # A conversation's tools and system prompt are frozen, so another intent needs a new one.
        task = (
            _with_conversation(task, overflowed=True)
            if task.uses_computer
            else replace(task, conversation=None)
        )
    step = len(task.step_reports)
    task = replace(task, intent=made.intent, plan=task.plan[:step] + made.steps, step=step, phase="working")
    return replace(task, setbacks=(), deeds=(), attempt=_NO_ATTEMPT, plan_unapproved=task.brief.approve_plan)


def _paid(task: Task, role: Role, usage: Usage) -> Task:
    of_role = task.usage_by_role.get(role, Usage()) + usage
    return replace(task, usage=task.usage + usage, usage_by_role=task.usage_by_role | {role.value: of_role})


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
        thinking_after=version if reply.cleaned else max(conversation.thinking_after, request.thinking_after),
        images=conversation.images + len(request.images),
        seen=(*(image.sha256 for image in reversed(request.images)), *conversation.seen)[:_PICTURES_KEPT],
        tokens=reply.usage.input_tokens + reply.usage.output_tokens,
        size=conversation.size + sum(blob.size for blob in (request.prompt, reply.blocks, *request.images)),
        last_request=request,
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


def _with_begun(task: Task, index: int, result: Result | None) -> Task:
    pending = task.pending and replace(task.pending, begun=task.pending.begun | {index: result})
    return replace(task, pending=pending)


def _acted(task: Task, action: e.ActionFinished) -> Task:
    calls = task.pending or task.held
    screen = calls.seen[0] if calls and calls.seen else ""
    if calls is None or action.index + 1 == len(calls.calls):
        task = replace(task, pending=None, held=None)
    task = replace(
        task,
        deeds=(*task.deeds, action)[-DEEDS_KEPT:],
        rut=task.rut.after(action, screen, task.updated_at),
        blocked=tuple(dict.fromkeys(task.blocked + action.result.blocked))[:_BLOCKED_KEPT],
    )
    return with_lease(task, collected=False)


def _judged(task: Task, judged: e.StepJudged) -> Task:
    if judged.verdict == "success":
        # An executor that was stopped as stuck has said nothing, so the reflector's words stand in.
        attempt = replace(task.attempt, text=task.attempt.text or judged.reason)
        task = replace(task, attempt=attempt, step_reports=(*task.step_reports, attempt.text), setbacks=())
        if task.on_last_step:
            # A background job may have written files since the last action.
            return with_lease(replace(task, phase="finishing"), collected=False)
        return replace(task, phase="working", step=task.step + 1, deeds=(), attempt=_NO_ATTEMPT)
    task = replace(task, setbacks=(*task.setbacks, judged))
    if judged.verdict == "replan":
        return replace(task, phase="planning", planning_for="setback", replans=task.replans + 1)
    return replace(task, phase="working")


def _with_conversation(task: Task, **changes: object) -> Task:
    return replace(task, conversation=replace(task.conversation, **changes)) if task.conversation else task
