"""Tasks and events as lines for a terminal."""

import json
import re
from datetime import timedelta

from deskhand.client import Status, TaskView
from deskhand.events import task_events as e
from deskhand.events.values import Call, Usage

_MARKS = {Status.COMPLETED: "✓", Status.IN_PROGRESS: "▶", Status.PENDING: "·"}
_PLAIN = {
    e.TaskAdmitted: "running",
    e.TaskPaused: "paused",
    e.TaskTakenOver: "taken over by a person",
    e.TaskResumed: "resumed",
    e.ReviewRequested: "the result waits for review",
    e.ResultApproved: "approved",
    e.TaskCompleted: "completed",
    e.TaskDeleted: "deleted",
    e.DesktopRestarted: "the desktop restarted",
    e.ComputerExpired: "the computer was kept for as long as it may be",
    e.ComputerReleased: "the computer is released",
}


def printable(text: str) -> str:
    """Text from a model or a page must not move the cursor, set the title or reach the clipboard."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str, width: int = 160) -> str:
    line = printable(" ".join(text.split()))
    return line if len(line) <= width else line[: width - 1] + "…"


def clock(elapsed: timedelta) -> str:
    minutes, seconds = divmod(max(int(elapsed.total_seconds()), 0), 60)
    return f"{minutes}:{seconds:02}"


def spending(usage: Usage) -> str:
    calls = f"{usage.model_calls} model call{'' if usage.model_calls == 1 else 's'}"
    return f"{calls} · {usage.input_tokens + usage.output_tokens:,} tokens · ${usage.usd:.4f}"


def checklist(task: TaskView) -> list[str]:
    return [
        f"{_MARKS.get(step.status, '✗')} {n}. {one_line(step.goal)}" for n, step in enumerate(task.plan, 1)
    ]


def standing(task: TaskView) -> str:
    return f"{task.status} · {clock(task.updated_at - task.created_at)} · {spending(task.usage)}"


def outcome(task: TaskView) -> str:
    """The report or the reason, and what a person can do next."""
    commands = {
        Status.PAUSED: [f"resume {task.id}"],
        Status.NEEDS_HELP: [f"resume {task.id}", f'say {task.id} "your answer"'],
        Status.NEEDS_REVIEW: [f"approve {task.id}", f'reject {task.id} --note "what to mend"'],
    }
    choices = "\n".join(f"  deskhand tasks {command}" for command in commands.get(task.status, []))
    return printable("\n\n".join(filter(None, [task.report, task.reason, choices])))


def tell_call(call: Call) -> str:
    shown = call.input.get("command") if call.name == "bash" else None
    return one_line(
        f"{call.name} {shown or (json.dumps(call.input, ensure_ascii=False) if call.input else '')}"
    )


def tell(event: e.Event) -> str:
    return one_line(_tell(event), 300)


def _tell(event: e.Event) -> str:
    match event:
        case e.TaskCreated(text) | e.MessageSent(text):
            return text
        case e.PlanMade(intent, steps):
            return f"{intent}: " + "; ".join(step.goal for step in steps)
        case e.ModelReplied(role=role, flaw=e.Flaw(message=message)):
            return f"the {role}'s reply is unusable. {message}"
        case e.ModelReplied(role=role, usage=usage):
            names = ", ".join(call.name for call in event.calls)
            return f"{role}, {event.request.model}, ${usage.usd:.4f}" + (f": {names}" if names else "")
        case e.ModelCallFailed(role=role, message=message, retry_at=retry_at):
            return f"the {role}'s call failed{', and will be tried again' if retry_at else ''}. {message}"
        case e.ActionFinished(call=call, result=result):
            return f"{tell_call(call)} → {result.outcome}" + (
                f": {result.text}" if result.text not in ("", "OK") else ""
            )
        case e.AttemptEnded(text) | e.SummaryMade(text) | e.ResultRejected(text):
            return text
        case e.StepJudged(step, verdict, reason):
            return f"step {step + 1}, {verdict}: {reason}"
        case e.HelpNeeded(reason) | e.TaskFailed(reason) | e.TaskCancelled(reason) | e.ComputerLost(reason):
            return reason
        case e.ComputerLeased(machine):
            return f"on machine {machine}"
        case e.ComputerOpened(width, height):
            return f"a {width}x{height} desktop is ready"
        case e.ComputerFenced(epoch):
            return f"epoch {epoch}"
        case e.OutputsCollected(files, left_out):
            return " ".join([", ".join(file.name for file in files) or "no files", *left_out])
        case _:
            return _PLAIN[type(event)]
