"""Changes of state that more than one kind of event makes."""

from msgspec.structs import replace

from deskhand.events.task import Evidence, Task


def with_lease(task: Task, **changes: object) -> Task:
    return replace(task, lease=replace(task.lease, **changes)) if task.lease else task


def outdate(task: Task) -> Task:
    """What a model chose or saw before now may no longer fit the computer."""
    return replace(task, interrupted_at=task.version, evidence=Evidence())


def interrupt(task: Task) -> Task:
    """Raise the epoch: whatever the last driver meant to do must not happen any more."""
    return with_lease(outdate(task), epoch=task.lease.epoch + 1) if task.lease else outdate(task)


def back_to_work(task: Task) -> Task:
    """Reopen a step that is being judged or wrapped up, because something has changed."""
    if task.phase not in ("judging", "finishing") or task.status.ended:
        return task
    if task.playing and task.phase == "finishing":  # What a routine has entered is never entered again.
        return task
    reports = task.step_reports[: task.step]
    return replace(task, phase="working", step_reports=reports, report=None, result=None, approved=False)
