"""Whether the task runs, waits or has ended."""

from typing import assert_never

from msgspec.structs import replace

from deskhand.events import task_events as e
from deskhand.events.changes import back_to_work, interrupt, with_lease
from deskhand.events.forks import evolve_fork
from deskhand.events.playing import leaves_desktop_set_up
from deskhand.events.ruts import Rut
from deskhand.events.task import Playing, Task, Trouble
from deskhand.events.values import Status


def evolve_course(task: Task, event: e.CourseEvent) -> Task:
    match event:
        case e.TaskCreated(budget=budget, run_at=run_at, models=models):
            task = replace(task, brief=event, created_at=task.updated_at, workspace=event.workspace)
            if play := event.play:
                playing = Playing(verify_first=play.verify_first and bool(play.script.verify))
                task = replace(task, playing=playing, phase="playing", intent="desktop")
            return replace(task, budget=budget, not_before=run_at, models=models)
        case e.TaskForked():
            return evolve_fork(task, event)
        case e.TaskAdmitted():
            task = replace(task, pending=task.held, held=None) if task.held else task
            return replace(task, status=Status.IN_PROGRESS, has_slot=True, not_before=None, reason=None)
        case e.MessageSent(text):
            return back_to_work(_hear(task, text))
        case e.HelpNeeded(reason, computer):
            return replace(_wait(task, Status.NEEDS_HELP, reason), help_on=computer)
        case e.TaskPaused():
            return interrupt(_wait(task, Status.PAUSED, "A person paused it."))
        case e.TaskTakenOver():
            return _taken_over(task)
        case e.TaskResumed(budget, models):
            return _go_on(replace(task, budget=budget or task.budget, models=task.models | models))
        case e.TaskMoved(workspace, position, learns, priority):
            brief = task.brief if learns is None else replace(task.brief, learns=learns)
            brief = replace(brief, priority=priority or brief.priority)
            return replace(task, workspace=workspace, position=position, brief=brief)
        case e.TaskReopened():
            return _reopened(task)
        case e.ApprovalRequested(subject, reason):
            task = replace(task, held=task.pending, pending=None) if subject == "actions" else task
            return _wait(replace(task, approval=event), Status.NEEDS_REVIEW, reason)
        case e.ApprovalGiven():
            # Its rut stays: a loop that a person approves each time is still a loop.
            return replace(_go_on(task), approval=None, plan_unapproved=False, rut=task.rut)
        case e.ApprovalRefused(note):
            if task.plan_unapproved:
                task = replace(task, phase="planning", planning_for="rejection", plan_unapproved=False)
            return _go_on(replace(_hear(task, note), approval=None))
        case e.ReviewRequested():
            task = replace(task, report=task.attempt.text, result=task.attempt.result)
            return _wait(task, Status.NEEDS_REVIEW, "Its result waits to be approved or rejected.")
        case e.ResultApproved():
            return _go_on(replace(task, approved=True))
        case e.ResultRejected(note):
            return _go_on(back_to_work(_hear(task, note)))
        case e.TaskCompleted(report, result):
            return _end(replace(task, report=report, result=result), Status.COMPLETED, None)
        case e.TaskFailed(reason, report):
            return _end(replace(task, report=report or task.report), Status.FAILED, reason)
        case e.TaskCancelled(reason):
            return _end(task, Status.CANCELLED, reason)
        case e.TaskDeleted():
            return with_lease(replace(task, deleted=True, notices=(), chores=(), unfiled=None), closing=True)
        case _:
            assert_never(event)


def _hear(task: Task, text: str) -> Task:
    return replace(task, messages=(*task.messages, text), rut=Rut()) if text.strip() else task


def _wait(task: Task, status: Status, reason: str | None) -> Task:
    task = replace(task, waiting_since=task.updated_at, waiting_at=task.version)
    return replace(task, status=status, reason=reason, help_on=None)


def _taken_over(task: Task) -> Task:
    if task.status is not Status.NEEDS_HELP:
        task = _wait(task, Status.PAUSED, "A person has taken over its computer.")
    task = interrupt(replace(task, taken_over=True, waiting_since=task.updated_at))
    taken_at = task.lease and (task.lease.taken_at or task.lease.epoch)
    return with_lease(task, collected=False, taken_at=taken_at)


def _go_on(task: Task) -> Task:
    if task.taken_over:
        task = interrupt(replace(task, taken_over=False))
    started = (
        task.intent is not None or task.lease is not None or task.last_reply > 0 or task.trouble != Trouble()
    )
    status = Status.IN_PROGRESS if started else Status.PENDING
    not_before = None if task.trouble.faults else task.not_before  # A retry's wait ends; `run_at` stands.
    return replace(task, status=status, reason=None, trouble=Trouble(), rut=Rut(), not_before=not_before)


def _reopened(task: Task) -> Task:
    """It keeps its finished steps, conversation, files and spending. Its limits on tries start again."""
    task = replace(task, phase="planning", planning_for="follow_up", reopened_at=task.updated_at)
    task = replace(task, report=None, result=None, approved=False, replans=0, not_before=None)
    task = replace(task, chores=(), carry_over=None)  # Its next ending makes them anew.
    return _go_on(task)


def _end(task: Task, status: Status, reason: str | None) -> Task:
    task = replace(_wait(task, status, reason), ended_at=task.version)
    task = interrupt(replace(task, taken_over=False, approval=None, plan_unapproved=False))
    return task if _keeps_preview(task) else with_lease(task, closing=True)


def _keeps_preview(task: Task) -> bool:
    """A row's desktop waits for the next row on the same terms."""
    is_of_use = task.status is Status.COMPLETED and (
        task.intent == "app_create" or leaves_desktop_set_up(task)
    )
    return is_of_use and task.brief.computer is None and task.brief.limits.preview_hold_s > 0
