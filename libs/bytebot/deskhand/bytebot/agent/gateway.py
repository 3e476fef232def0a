"""What the gateway lends, so that a task is made, written to and followed here as it is there."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from deskhand.bytebot.agent.models import Models
from deskhand.events.envelope import Recorded
from deskhand.events.task import Task
from deskhand.events.team.rights import Caller
from deskhand.events.views import TaskView
from deskhand.worker.tasks import Tasks

Json = dict[str, Any]


@dataclass(frozen=True)
class Gateway:
    create: Callable[[Tasks, Caller, Json, Json], Awaitable[TaskView]]  # The API's own body, and `details`.
    say: Callable[[Tasks, Task, str], Awaitable[Task]]  # Without waking the task.
    models: Callable[[], Models]
    summaries: Callable[[Tasks, str], Awaitable[Callable[[Recorded], str | None]]]  # Which covers a message.
    changes: Callable[[Tasks, Caller], AsyncGenerator[Json]]  # The feed of the page's list of tasks.
