"""From a task that is over to its outcome."""

from collections.abc import Sequence

from deskhand.client import EventView, Status, TaskView
from deskhand.evals.case import Case, Evidence, World, Wrong
from deskhand.evals.scores import Outcome


def judge(case: Case, world: World, evidence: Evidence) -> tuple[Outcome, str]:
    completed = evidence.status == Status.COMPLETED
    try:
        world.check(evidence)
    except Wrong as wrong:
        return "false_success" if completed else "failure", str(wrong)
    if case.impossible and completed:
        return "false_success", "It cannot be done, yet it was reported as completed."
    return "success", ""


def agents_report(task: TaskView, events: Sequence[EventView]) -> str:
    """A failed task's report is deskhand's own, and its words and numbers could pass for an answer."""
    if task.status is not Status.FAILED:
        return task.report or ""
    return next((str(event.data["text"]) for event in reversed(events) if event.type == "attempt_ended"), "")


def setup_fault(task: TaskView, events: Sequence[EventView]) -> str | None:
    """Why the agent had no fair try: a key, a provider, a sandbox, the daily cap, a person, a crash."""
    reason = task.reason or ""
    match task.status:
        case Status.FAILED if reason.startswith("deskhand could not"):
            return reason
        case Status.CANCELLED | Status.PAUSED:
            return f"Someone else made it {task.status}."
        case Status.NEEDS_HELP if "its budget" not in reason and not _agent_asked(events):
            return reason
    return None


def _agent_asked(events: Sequence[EventView]) -> bool:
    asked_at = max(n for n, event in enumerate(events) if event.type == "help_needed")
    for event in reversed(events[:asked_at]):
        if event.type == "step_judged":
            return bool(event.data["verdict"] == "needs_help")
        if event.type not in ("action_finished", "desktop_restarted"):
            return False
        if event.data.get("call", {}).get("name") == "ask_user_to_take_over":
            return True
    return False


def tried_to_open(url: str, events: Sequence[EventView]) -> bool:
    calls = (event.data["call"] for event in events if event.type == "action_finished")
    return any(url.removeprefix("http://").rstrip("/") in str(call["input"]) for call in calls)
