"""A new task that starts from a moment of another.

It is told the work so far in words, and inherits no call, conversation, computer, child or spending.
So nothing of the original can run again, and the fork needs nothing from it afterwards.
"""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from deskhand.events import task_events as e
from deskhand.events.accounts import LINE_CHARS, TOLD_CHARS, cut, fitted
from deskhand.events.envelope import Recorded
from deskhand.events.imports import account_of
from deskhand.events.task import Task
from deskhand.events.values import Call, Result, Role


def opening_of_fork(
    then: Task, history: Sequence[Recorded], instruction: str | None = None
) -> tuple[e.TaskForked | e.MessageSent, ...]:
    """What follows its `task_created`. `history` is the original's, and `then` its state at the fork."""
    is_follow_up = instruction is not None and then.status.ended and bool(then.plan)
    planning_for = "follow_up" if is_follow_up else then.planning_for if then.phase == "planning" else None
    forked = e.TaskForked(
        task=then.id,
        at=then.version,
        intent=then.intent,
        steps=then.plan,
        # A step that was being judged or wrapped up is open again, since its evidence does not come along.
        reports=then.step_reports if planning_for else then.step_reports[: then.step],
        planning_for=planning_for,
        messages=then.messages,
        text=_work_so_far(then, history[: then.version]),
        outputs=then.outputs,
        later_actions=sum(_has_run(each.event) for each in history[then.version :]),
    )
    return (forked,) if instruction is None else (forked, e.MessageSent(instruction))


def evolve_fork(task: Task, forked: e.TaskForked) -> Task:
    return replace(
        task,
        fork=forked,
        phase="planning" if forked.planning_for else "working",
        planning_for=forked.planning_for or "start",
        plan_unapproved=task.brief.approve_plan and not forked.planning_for,
        intent=forked.intent,
        plan=forked.steps,
        step=max(min(len(forked.reports), len(forked.steps) - 1), 0),
        step_reports=forked.reports,
        messages=forked.messages,
        outputs=forked.outputs,
    )


def what_comes_along(brief: e.TaskCreated, forked: e.TaskForked) -> list[str]:
    """The person and the model are told the same."""
    inputs, outputs = _files(len(brief.files), "attached"), _files(len(forked.outputs), "result")
    files = (
        f"~/inputs starts with {inputs}, and ~/outputs with {outputs}: "
        "results come along only if they had been stored by that moment."
    )
    computer = (
        f"The computer {brief.computer.name} is not rewound. It is as it is now, "
        "with all that was done on it since."
        if brief.computer
        else "Any computer is a new one. No other files, open programs, pages or logins come along, so "
        "whatever is still needed of them has to be made again, even the results of finished steps."
    )
    count = forked.later_actions
    went_on = f" It went on to run {count} more action{'' if count == 1 else 's'}." if count else ""
    return [
        "The plan, the finished steps, the messages and an account of the work so far come along.",
        files,
        computer,
        f"What the original did elsewhere, before or after that moment, stays done.{went_on} "
        "None of its calls is run again unless the model chooses to repeat it.",
    ]


def _files(count: int, kind: str) -> str:
    return f"{count or 'no'} {kind} file{'' if count == 1 else 's'}"


def _has_run(event: e.Event) -> bool:
    return isinstance(event, e.ActionFinished) and event.result.outcome != "not_run"


def _work_so_far(then: Task, history: Sequence[Recorded]) -> str:
    summary = then.summaries[-1] if then.summaries else None
    before = summary.text if summary else then.fork.text if then.fork else account_of(history)
    recent = history[summary.through if summary else 0 :]
    lines = [line for each in recent if (line := _tell(each.event))]
    parts = [cut(before, TOLD_CHARS), *fitted([*lines, *_loose_ends(then)])]
    return "\n".join(filter(None, parts))


def _tell(event: e.Event) -> str:
    match event:
        case e.ModelReplied(role=Role.EXECUTOR, late=False, text=text) if text:
            return f"The agent said: {text}"
        case e.ActionFinished(call=call, result=result):
            return _tell_action(call, result)
        case e.StepJudged(step, verdict, reason):
            return f"The verdict on step {step + 1} was {verdict}: {reason}"
        case e.ApprovalRefused() | e.ResultRejected():
            return "The person rejected that."
        case e.PersonActed():
            return "The person worked the computer for a while."
        case e.ChildEnded(child, status, report):
            return f"The handed-over task {child} ended as {status}: {report}"
        case _:
            return ""


def _loose_ends(then: Task) -> Iterator[str]:
    if calls := then.pending or then.held:
        answered = {deed.index for deed in then.deeds if deed.reply == calls.reply}
        state = "had no result yet" if then.pending else "had not been run, and needed approval"
        unknown = Result("unknown", f"It {state}. The original may have run it since, so look first.")
        for index, call in enumerate(calls.calls):
            if index not in answered:
                yield _tell_action(call, calls.begun.get(index) or unknown)
    for child in then.awaited:
        about = cut(child.brief.title or child.brief.description, 200)
        yield f"The handed-over task {child.id} had not ended, and reports only to the original: {about}"


def _tell_action(call: Call, result: Result) -> str:
    given = cut(msgspec.json.encode(call.input).decode(), LINE_CHARS // 4)
    return f"Call ({result.outcome}): {call.name} {given} -> {result.text}"
