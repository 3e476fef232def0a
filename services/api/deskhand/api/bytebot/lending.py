"""The gateway's own ways with tasks, for Bytebot's routes."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from deskhand.api import bodies
from deskhand.api.briefs import brief_of
from deskhand.api.problems import invalid
from deskhand.api.saying import say_once
from deskhand.api.summaries import reaches_of, summary_covering
from deskhand.api.task_routes import create_once
from deskhand.api.ui.feeds import all_tasks
from deskhand.bytebot.agent.gateway import Gateway, Json
from deskhand.bytebot.agent.models import Models
from deskhand.events.envelope import Recorded
from deskhand.events.task import Task
from deskhand.events.team.rights import Caller
from deskhand.events.values import MODEL_ROLES, Role
from deskhand.events.views import TaskView
from deskhand.llm.keys import key_of
from deskhand.llm.model_table import load_table
from deskhand.llm.models import describe, model_for
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings, load_settings
from deskhand.worker.tasks import Tasks

B = TypeVar("B", bound=bodies.Body)


def lend(settings: Settings) -> Gateway:
    return Gateway(partial(_create, settings), _say, partial(_models, settings), _summaries, all_tasks)


async def _create(settings: Settings, tasks: Tasks, caller: Caller, body: Json, details: Json) -> TaskView:
    bodies.require_storable(details, "")
    brief, wish = await brief_of(tasks, caller, settings, _checked(body, bodies.NewTask))
    brief = replace(brief, details=details, files_on_desktop=True)
    return await create_once(tasks, caller, brief, wish, None)


async def _say(tasks: Tasks, task: Task, text: str) -> Task:
    return await say_once(tasks, task, _checked({"text": text}, bodies.NewMessage).text, None, wakes=False)


def _checked(body: Json, kind: type[B]) -> B:
    bodies.require_storable(body, "")
    try:
        return msgspec.convert(body, kind)
    except msgspec.ValidationError as error:
        why, _, field = str(error).partition(" - at `$.")
        raise invalid(field.rstrip("`"), f"{why}.") from None


async def _summaries(tasks: Tasks, task_id: str) -> Callable[[Recorded], str | None]:
    return partial(summary_covering, reaches=await reaches_of(tasks.database, task_id))


def _models(settings: Settings) -> Models:
    """A fault in the set-up is for the task to report, when it calls its model."""
    with suppress(SetupError):
        settings = load_settings()  # Afresh, as for a model call.

    def has_key(name: str) -> bool:
        with suppress(SetupError):
            key_of(describe(name, settings), settings)
            return True
        return False

    def windows() -> dict[str, int]:
        with suppress(SetupError):
            names = [*(model_for(role, settings) for role in MODEL_ROLES), *load_table(settings)]
            return {name: describe(name, settings).context_tokens for name in names if has_key(name)}
        return {}

    return Models(model_for(Role.EXECUTOR, settings), windows, has_key)
