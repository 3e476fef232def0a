"""A person's message: heard once, and a follow-up only where the task can go on."""

import hashlib
import uuid

from deskhand.events.commands import Forbidden, Say
from deskhand.events.task import Task
from deskhand.events.values import Status
from deskhand.store import excerpts, fleet
from deskhand.worker.tasks import Tasks


async def say_once(tasks: Tasks, task: Task, text: str, key: str | None) -> Task:
    cause = f"message:{hashlib.sha256(key.encode()).hexdigest()[:32]}" if key else f"request:{uuid.uuid4()}"
    wanted = task.brief.computer
    # A repeat may overtake its original, and the computer may be being deleted.
    async with tasks.database.locked(fleet.LOCK if wanted else f"messages:{task.id}") as database:
        task = await tasks.load(task.id, database)
        if key and await excerpts.has_cause(database, task.id, cause):
            return task
        if wanted and task.status is not Status.CANCELLED and not await fleet.find(database, wanted.id):
            raise Forbidden(
                f"The task's computer, {wanted.name}, has been deleted, so it cannot go on. "
                "Download its files, and attach them to a new task."
            )
        return (await tasks.apply(task, Say(text), cause, database=database))[0]
