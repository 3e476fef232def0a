"""evolve(task, event) -> task: what is true now. It never refuses, since the event has happened."""

from collections.abc import Iterable
from functools import reduce

from msgspec.structs import replace

from deskhand.events import task_events as e
from deskhand.events.envelope import Recorded
from deskhand.events.evolve_computer import evolve_computer
from deskhand.events.evolve_course import evolve_course
from deskhand.events.evolve_play import answered, beside_play, evolve_play
from deskhand.events.evolve_work import evolve_work
from deskhand.events.family import evolve_family, with_word_for_parent
from deskhand.events.imports import evolve_import
from deskhand.events.keeping import evolve_keeping, shows_picture
from deskhand.events.memory import evolve_memory, with_chores
from deskhand.events.task import Notice, Task
from deskhand.events.values import ACTOR_PREFIX, Status

# A longer silence was most likely an outage, which must not use up a budget.
_LONGEST_WORK_S = 900.0
_NEWS = (
    e.PlanMade,
    e.ActionFinished,
    e.AttemptEnded,
    e.StepJudged,
    e.MessageSent,
    e.TaskResumed,
    e.TaskReopened,
    e.TaskRestored,
    e.PersonActed,
    e.ApprovalRefused,
    e.ResultRejected,
    e.DesktopRestarted,
    e.ComputerReleased,
    e.ComputerLost,
    e.ChildEnded,
)
_STEERING = (e.MessageSent, e.ApprovalRefused, e.ResultRejected, e.TaskTakenOver)
_NOTABLE = (
    e.HelpNeeded,
    e.ApprovalRequested,
    e.ReviewRequested,
    e.TaskCompleted,
    e.TaskFailed,
    e.TaskCancelled,
)


def fold(task: Task, history: Iterable[Recorded]) -> Task:
    return reduce(evolve, history, task)


def evolve(task: Task, recorded: Recorded) -> Task:
    before, event = task, recorded.event
    worked_s = (recorded.at - task.updated_at).total_seconds() if task.has_slot else 0.0
    task = replace(
        task,
        version=recorded.version,
        updated_at=recorded.at,
        has_pictures=task.has_pictures or shows_picture(event),
        worked_s=task.worked_s + min(max(worked_s, 0.0), _LONGEST_WORK_S),
        untold=(*task.untold, recorded) if isinstance(event, _NEWS) else task.untold,
    )
    if isinstance(event, _STEERING) and recorded.actor.startswith(ACTOR_PREFIX):
        task = replace(task, steered_by=tuple(dict.fromkeys((*task.steered_by, recorded.actor))))
    if isinstance(event, e.CourseEvent):
        task = evolve_course(task, event)
    elif isinstance(event, e.PlayEvent):
        task = evolve_play(task, event)
    elif isinstance(event, e.ActionFinished) and task.phase == "playing":
        task = answered(task, event.result)
    elif isinstance(event, e.WorkEvent):
        task = evolve_work(task, event)
    elif isinstance(event, e.FamilyEvent):
        task = evolve_family(task, event)
    elif isinstance(event, e.MemoryEvent):
        task = evolve_memory(task, event)
    elif isinstance(event, e.ImportEvent):
        task = evolve_import(task, event)
    elif isinstance(event, e.KeepingEvent):
        task = evolve_keeping(task, event)
    elif isinstance(event, e.NoticeTried):
        task = _notice_tried(task, event)
    else:
        task = evolve_computer(task, event)
    if task.playing:
        task = beside_play(before, task, event)
    if isinstance(event, e.TaskCompleted | e.TaskFailed | e.TaskCancelled):
        task = with_chores(with_word_for_parent(task))
    if task.brief.notify and isinstance(event, _NOTABLE):
        task = _with_notice(task)
    waits = task.status is not Status.IN_PROGRESS or task.not_before is not None or task.lacks_computer
    return replace(task, has_slot=False) if waits or task.waits_for_children else task


def _with_notice(task: Task) -> Task:
    now = task.updated_at
    notice = Notice(
        task.version, now, task.status, task.reason, task.report, task.result, task.computer_until, due=now
    )
    return replace(task, notices=(*task.notices, notice))


def _notice_tried(task: Task, tried: e.NoticeTried) -> Task:
    notices = []
    for notice in task.notices:
        if notice.version != tried.notice:
            notices.append(notice)
        elif tried.retry_at:
            delivered = notice.delivered + tried.delivered
            notices.append(replace(notice, due=tried.retry_at, tries=notice.tries + 1, delivered=delivered))
    return replace(task, notices=tuple(notices))
