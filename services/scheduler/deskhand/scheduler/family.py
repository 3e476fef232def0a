"""Carries orders from a task to its children, and their reports back. Each step is safe to repeat."""

from deskhand.events import task_events as e
from deskhand.events.commands import Create, Dismiss, RecordFamily
from deskhand.events.family import child_to_dismiss, child_to_start
from deskhand.events.owed import Duty
from deskhand.events.task import Task
from deskhand.events.team.workspaces import WORKSPACES
from deskhand.events.values import Status
from deskhand.store import fleet, records
from deskhand.store.database import Database
from deskhand.worker.loop import Handler
from deskhand.worker.tasks import Tasks


async def delegate(tasks: Tasks, task: Task) -> RecordFamily:
    child = child_to_start(task)
    assert child is not None
    async with tasks.database.locked(records.USING) as database:
        made = await tasks.load(child.id, database)
        if made.version == 0 and (lack := await _gone_since(database, child.brief)):
            return RecordFamily(e.ChildEnded(child.id, Status.FAILED, f"It never started: {lack}."))
        await _for(tasks, task).apply(
            made, Create(child.brief), f"{Duty.DELEGATE}:{child.id}", database=database
        )
    return RecordFamily(e.ChildStarted(child.id))


async def dismiss(tasks: Tasks, task: Task) -> RecordFamily:
    child = child_to_dismiss(task)
    assert child is not None
    await _for(tasks, task).apply(
        await tasks.load(child.id), Dismiss(child.brief), f"{Duty.DISMISS}:{child.id}"
    )
    return RecordFamily(e.ChildDismissed(child.id))


async def report(tasks: Tasks, task: Task) -> RecordFamily:
    assert task.brief.parent is not None
    assert task.for_parent is not None
    parent = await tasks.load(task.brief.parent.task)
    await _for(tasks, task).apply(parent, RecordFamily(task.for_parent), f"{Duty.REPORT}:{task.id}")
    return RecordFamily(e.ParentTold())


FAMILY_HANDLERS: dict[Duty, Handler] = {Duty.DELEGATE: delegate, Duty.DISMISS: dismiss, Duty.REPORT: report}


def _for(tasks: Tasks, task: Task) -> Tasks:
    return tasks.acting_as(f"task:{task.id}")


async def _gone_since(database: Database, brief: e.TaskCreated) -> str | None:
    workspace = await records.get(database, WORKSPACES, brief.workspace)
    if workspace.archived or workspace.deleted:
        return f"the workspace {workspace.name} has been archived or deleted"
    if brief.computer and not await fleet.find(database, brief.computer.id):
        return f"the computer {brief.computer.name} has been deleted"
    return None
