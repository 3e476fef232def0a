"""What the rules themselves tell people and models, where no model's word can be taken."""

from collections import Counter

from deskhand.events.task import Task
from deskhand.events.values import DEFAULT

_CHARS = 2000


def unmet_condition(task: Task) -> str | None:
    """Why the task cannot complete, whatever the reflector thinks."""
    if not task.on_last_step:
        return None
    ran, unmet = task.evidence.verification, []
    if task.brief.verify and not (ran and ran.outcome == "ok" and ran.exit_code == 0):
        ending = f"exited {ran.exit_code}" if ran and ran.exit_code else "did not run to its end"
        unmet.append(f"The task's verify command {ending}. {ran.text[-_CHARS:] if ran else ''}".strip())
    if task.attempt.result_problem:
        unmet.append(f"The result does not fit the task's output schema. {task.attempt.result_problem}")
    return "\n".join(unmet) or None


def lack_of_computer(task: Task) -> str:
    bot = task.brief.bot.name if task.brief.bot else DEFAULT
    return (
        f"It needs a computer, and the bot {bot} has none here. "
        "Give the bot a computer, or allow it throw-away ones, and run the task again."
    )


def report_of_failure(task: Task, reason: str) -> str:
    """Made from the log, since the model may be what has failed."""
    done = len(task.step_reports)
    finished = [
        f"{number}. {step.goal}\n   {_cut(report)}"
        for number, (step, report) in enumerate(zip(task.plan, task.step_reports, strict=False), start=1)
    ]
    left = [f"{number}. {step.goal}" for number, step in enumerate(task.plan[done:], start=done + 1)]
    ran = Counter(deed.call.name[:64] for deed in task.deeds if left and deed.result.outcome != "not_run")
    parts = {
        "Finished and checked:": finished,
        "Not finished:": left,
        "Its latest actions on that, which may have had effects:": [
            ", ".join(name if times == 1 else f"{name} ({times} times)" for name, times in ran.items())
        ],
        "The agent's last account, which is not confirmed:": [_cut(task.attempt.text)] if left else [],
    }
    sections = ("\n".join([heading, *lines]) for heading, lines in parts.items() if any(lines))
    return "\n\n".join([f"The task was not finished. {reason}", *sections])


def _cut(text: str) -> str:
    return text if len(text) <= _CHARS else f"{text[:_CHARS]}…"
