"""decide(task, command, now) -> events: what should happen. It reads no clock and does no I/O."""

from datetime import datetime

from deskhand.events import task_events as e
from deskhand.events.budget import spent_limit
from deskhand.events.commands import Command, PersonCommand
from deskhand.events.decide_people import decide_for_person
from deskhand.events.decide_workers import decide_for_worker
from deskhand.events.envelope import Recorded
from deskhand.events.evolve import fold
from deskhand.events.owed import MODEL_DUTIES, owed
from deskhand.events.task import Task
from deskhand.events.values import Status


def decide(task: Task, command: Command, now: datetime) -> list[e.Event]:
    if isinstance(command, PersonCommand):
        events = decide_for_person(task, command)
    else:
        events = decide_for_worker(task, command, now)
    if not events:
        return []
    return events + _consequences(fold(task, stamp(task, events, now)))


def stamp(
    task: Task, events: list[e.Event], now: datetime, actor: str = "", cause: str = ""
) -> list[Recorded]:
    """The events as they would stand in the log, next after `task`."""
    return [
        Recorded(task.id, version, now, event, actor, cause)
        for version, event in enumerate(events, start=task.version + 1)
    ]


def _consequences(task: Task) -> list[e.Event]:
    """What follows from the state alone, whichever command led to it."""
    if task.status is not Status.IN_PROGRESS:
        return []
    if task.phase == "finishing" and (task.lease is None or task.lease.collected):
        unreviewed = task.brief.review and not task.approved
        return [e.ReviewRequested() if unreviewed else e.TaskCompleted(task.closing_text)]
    if any(work.duty in MODEL_DUTIES for work in owed(task)) and (limit := spent_limit(task, task.budget)):
        return [e.HelpNeeded(f"{limit} Resume it with a larger budget to go on.")]
    return []
