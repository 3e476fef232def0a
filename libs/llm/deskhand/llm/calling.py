"""When a model call may be made, and when it must stop."""

from collections.abc import Awaitable, Callable

from deskhand.events.commands import WorkerCommand
from deskhand.events.task import Task
from deskhand.events.values import Role
from deskhand.llm.models import Model
from deskhand.runtime.settings import Settings
from deskhand.worker.interruption import unless_interrupted
from deskhand.worker.tasks import Tasks


async def call(
    tasks: Tasks,
    task: Task,
    role: Role,
    settings: Settings,
    model: Model,
    send: Callable[[], Awaitable[None]],
) -> WorkerCommand | None:
    """None once `send` has run to its end, else what to record in its place.

    Raises `Interrupted` if a person stopped the task meanwhile, and whatever `send` raises.
    """
    await unless_interrupted(tasks, task, send())
    return None
