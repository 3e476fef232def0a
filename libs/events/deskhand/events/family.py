"""Tasks that hand work to other bots. Each step across two streams is owed work, so none is lost.

parent: ChildOrdered -> (the child is created) ChildStarted -> ChildEnded
child:  its ending -> (the parent is told) ParentTold
"""

from typing import assert_never

from msgspec.structs import replace

from deskhand.events import task_events as e
from deskhand.events.budget import spent
from deskhand.events.task import Child, Task
from deskhand.events.values import Status

_REPORT_CHARS, _FILES_NAMED = 20_000, 50


def evolve_family(task: Task, event: e.FamilyEvent) -> Task:
    match event:
        case e.ChildOrdered(child, brief):
            return replace(task, children=(*task.children, Child(child, brief)))
        case e.ChildStarted(child):
            return _with_child(task, child, stage="started")
        case e.ChildDismissed(child):
            return _with_child(task, child, stage="dismissed")
        case e.ChildEnded(child):
            return _with_child(task, child, stage="ended", ending=event)
        case e.ParentTold():
            return replace(task, for_parent=None)
        case _:
            assert_never(event)


def decide_family(task: Task, news: e.FamilyEvent) -> list[e.Event]:
    stages = {child.id: child.stage for child in task.children}
    match news:
        case e.ChildStarted(child):
            is_news = stages.get(child) == "ordered"
        case e.ChildDismissed(child):
            is_news = stages.get(child) in ("ordered", "started")
        case e.ChildEnded(child):
            is_news = stages.get(child, "ended") != "ended"
        case _:
            is_news = isinstance(news, e.ParentTold) and task.for_parent is not None
    return [news] if is_news else []


def with_word_for_parent(task: Task) -> Task:
    """For a task that has just ended. A person's follow-up is no longer its parent's business."""
    if task.brief.parent is None or task.reopened_at:
        return task
    report = (task.reason if task.status is Status.CANCELLED else task.report) or ""
    report = report if len(report) <= _REPORT_CHARS else f"{report[:_REPORT_CHARS]}…"
    files = tuple(file.name for file in task.outputs[:_FILES_NAMED])
    return replace(task, for_parent=e.ChildEnded(task.id, task.status, report, files, *spent(task)))


def child_to_start(task: Task) -> Child | None:
    return None if task.status.ended else next((c for c in task.children if c.stage == "ordered"), None)


def child_to_dismiss(task: Task) -> Child | None:
    return next(iter(task.awaited), None) if task.status.ended else None


def has_unheard_report(task: Task, after: int) -> bool:
    return any(isinstance(news.event, e.ChildEnded) for news in task.untold if news.version > after)


def _with_child(task: Task, child_id: str, **changes: object) -> Task:
    children = tuple(replace(each, **changes) if each.id == child_id else each for each in task.children)
    return replace(task, children=children)
