"""A person's message: heard once, and a follow-up only where the task can go on."""

import hashlib

from deskhand.api.lookup import new_cause
from deskhand.events.commands import Forbidden, Say
from deskhand.events.task import Task
from deskhand.events.team.workspaces import WORKSPACES, require_open
from deskhand.events.values import Status
from deskhand.store import excerpts, records
from deskhand.store.database import Database
from deskhand.worker.assignment import computer_in
from deskhand.worker.tasks import Tasks


async def say_once(tasks: Tasks, task: Task, text: str, key: str | None, *, wakes: bool = True) -> Task:
    cause = f"message:{hashlib.sha256(key.encode()).hexdigest()[:32]}" if key else new_cause()
    # A repeat may overtake its original, and what the task needs may be being taken away.
    async with tasks.database.locked(records.USING, f"messages:{task.id}") as database:
        task = await tasks.load(task.id, database)
        if key and await excerpts.has_cause(database, task.id, cause):
            return task
        if task.status is not Status.CANCELLED:
            await _require_a_way_on(database, task)
        return (await tasks.apply(task, Say(text, wakes), cause, database=database))[0]


async def _require_a_way_on(database: Database, task: Task) -> None:
    require_open(await records.get(database, WORKSPACES, task.workspace))
    if (wanted := task.brief.computer) and not await computer_in(database, task.workspace, wanted.id):
        raise Forbidden(
            f"The task's computer, {wanted.name}, has been deleted or is in another workspace, so it cannot "
            "go on. Download its files, and attach them to a new task."
        )
