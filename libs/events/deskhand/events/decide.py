"""decide(task, command, now) -> events: what should happen. It reads no clock and does no I/O."""

from datetime import datetime

from msgspec.structs import replace

from deskhand.events import task_events as e
from deskhand.events.budget import spent_limit
from deskhand.events.commands import Command, PersonCommand
from deskhand.events.decide_people import decide_for_person
from deskhand.events.decide_play import play_consequences
from deskhand.events.decide_workers import answer_all, decide_for_worker
from deskhand.events.envelope import Recorded
from deskhand.events.evolve import fold
from deskhand.events.owed import MODEL_DUTIES, owed
from deskhand.events.reports import lack_of_computer, report_of_failure
from deskhand.events.task import Task
from deskhand.events.values import Result, Status

_OVERTAKEN = Result(
    "not_run",
    "Not executed: the task was interrupted, or lost its computer, while this waited for approval. "
    "Any approval has lapsed. Look at how things stand, and call again if it is still right.",
)


def decide(task: Task, command: Command, now: datetime) -> list[e.Event]:
    if task.purged:
        return []
    if isinstance(command, PersonCommand):
        events = decide_for_person(task, command)
    else:
        events = decide_for_worker(task, command, now)
    decided: list[e.Event] = []
    while events:
        for event in events:
            if isinstance(event, e.TaskFailed):
                event = replace(event, report=report_of_failure(task, event.reason))
            decided.append(event)
            task = fold(task, stamp(task, [event], now))
        events = _consequences(task)
    return decided


def stamp(
    task: Task, events: list[e.Event], now: datetime, actor: str = "", cause: str = ""
) -> list[Recorded]:
    """The events as they would stand in the log, next after `task`."""
    stamped, workspace = [], task.workspace
    for version, event in enumerate(events, start=task.version + 1):
        workspace = event.workspace if isinstance(event, e.TaskCreated | e.TaskMoved) else workspace
        stamped.append(Recorded(task.id, version, now, event, actor, cause, workspace=workspace))
    return stamped


def _consequences(task: Task) -> list[e.Event]:
    """What follows from the state alone, whichever command led to it."""
    if task.held and not task.approval and task.interrupted_at > task.held.reply:
        return answer_all(task.held.reply, task.held.calls, _OVERTAKEN)
    if task.playing and (events := play_consequences(task)):
        return events
    if task.status is not Status.IN_PROGRESS:
        return []
    if task.brief.computerless and task.uses_computer and task.phase != "planning":
        return [e.TaskFailed(lack_of_computer(task))]
    if task.plan_unapproved:
        return [e.ApprovalRequested("plan", "Its plan waits to be approved or rejected.")]
    if task.waits_for_children:  # They may need the very computer that it has.
        return [e.ComputerExpired()] if task.lease and not task.lease.closing else []
    between_turns = task.phase == "working" and not task.pending and not task.held
    if between_turns and (stuck := task.rut.stuck()) and not task.has_unheard_message():
        problem = None if task.brief.output_schema is None else "The executor gave no result."
        return [e.AttemptEnded("", result_problem=problem, stuck=stuck)]
    is_stored = (task.lease is None or task.lease.collected) and not (task.playing and task.playing.repaired)
    if task.phase == "finishing" and is_stored:
        unreviewed = task.brief.review and not task.approved
        return [
            e.ReviewRequested() if unreviewed else e.TaskCompleted(task.attempt.text, task.attempt.result)
        ]
    if any(work.duty in MODEL_DUTIES for work in owed(task)) and (limit := spent_limit(task, task.budget)):
        return [e.HelpNeeded(f"{limit} Resume it with a larger budget to go on.")]
    return []
