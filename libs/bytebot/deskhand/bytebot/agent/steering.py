"""Finding a task and steering it, with Bytebot's refusals."""

import re
import uuid

from deskhand.bytebot.agent.views import is_with_user
from deskhand.bytebot.errors import Refusal
from deskhand.events import commands
from deskhand.events.task import Task
from deskhand.events.team.rights import Caller, Level
from deskhand.worker.tasks import Tasks


def is_task_id(text: object) -> bool:
    return isinstance(text, str) and re.fullmatch(r"[0-9a-f-]{36}", text) is not None


async def seen(tasks: Tasks, caller: Caller, task_id: str) -> Task | None:
    task = await tasks.load(task_id) if is_task_id(task_id) else None
    return (
        task if task and task.version and not task.deleted and caller.may("viewer", task.workspace) else None
    )


async def existing(tasks: Tasks, caller: Caller, task_id: str, level: Level = "operator") -> Task:
    if (task := await seen(tasks, caller, task_id)) is None:
        raise Refusal(404, f"Task with ID {task_id} not found")
    caller.require(level, task.workspace)
    return task


async def command(tasks: Tasks, task: Task, wanted: commands.PersonCommand) -> Task:
    return (await tasks.apply(task, wanted, f"request:{uuid.uuid4()}"))[0]


async def take_over(tasks: Tasks, task: Task) -> Task:
    if task.status.ended or is_with_user(task.status):
        raise Refusal(400, f"Task {task.id} is not under agent control")
    try:
        return await command(tasks, task, commands.TakeOver())
    except commands.Forbidden:  # It has no open computer, so all there is to do is to stop the agent.
        return await command(tasks, task, commands.Pause())


async def resume(tasks: Tasks, task: Task) -> Task:
    if not is_with_user(task.status):
        raise Refusal(400, f"Task {task.id} is not under user control")
    return await command(tasks, task, commands.Resume())


async def cancel(tasks: Tasks, task: Task) -> Task:
    try:
        return await command(tasks, task, commands.Cancel())
    except commands.Forbidden:
        raise Refusal(400, f"Task {task.id} is already completed, failed, or cancelled") from None


async def set_status(tasks: Tasks, task: Task, now: str, wanted: str) -> Task:
    if wanted == "RUNNING" and is_with_user(task.status):
        return await resume(tasks, task)
    if wanted == now:
        return task
    if wanted == "CANCELLED":
        return await cancel(tasks, task)
    raise Refusal(
        400,
        f"status: task {task.id} is {now}, and only its own work can make it {wanted}. "
        "Set CANCELLED, or RUNNING while it is under user control.",
    )
