"""What is remembered of a task after it ends. None of it can hold up or change any task."""

from typing import assert_never

from msgspec.structs import replace

from deskhand.events import task_events as e
from deskhand.events.task import Chore, Task, Unfiled
from deskhand.events.values import Status


def with_chores(task: Task) -> Task:
    """For a task that has just ended."""
    if task.status is Status.CANCELLED or not task.turns:
        return task
    wanted = [(Chore("carry_over"), task.brief.session), (Chore("lessons"), task.brief.learns)]
    return replace(task, chores=tuple(chore for chore, is_wanted in wanted if is_wanted))


def evolve_memory(task: Task, event: e.MemoryEvent) -> Task:
    match event:
        case e.CarryOverMade(text):
            return replace(task, carry_over=text, chores=task.chores[1:])
        case e.LessonsDrawn(lessons):
            unfiled = Unfiled(task.version, lessons) if lessons else None
            return replace(task, unfiled=unfiled, chores=task.chores[1:])
        case e.LessonsFiled():
            return replace(task, unfiled=None)
        case e.MemoryFailed(_, _, retry_at):
            failed, *others = task.chores
            again = [replace(failed, tries=failed.tries + 1, due=retry_at)] if retry_at else []
            return replace(task, chores=(*others, *again))
        case _:
            assert_never(event)


def is_remembering(task: Task) -> bool:
    """Its memory is on its way, with no failure so far, and so is worth a short wait."""
    return task.unfiled is not None or any(chore.tries == 0 for chore in task.chores)
