"""From a request for a task to the event that creates it."""

import asyncio
import json
import re
from typing import Any

from msgspec.structs import replace

from deskhand.api import bodies
from deskhand.api.problems import invalid
from deskhand.events.commands import Forbidden
from deskhand.events.task import Task
from deskhand.events.task_events import TaskCreated
from deskhand.events.team.bots import BOTS
from deskhand.events.team.rights import Caller
from deskhand.events.values import MODEL_ROLES, File, Priority
from deskhand.runtime.masked_files import HoldsSecret, masked_file
from deskhand.runtime.settings import Settings
from deskhand.store import fleet, records, vault
from deskhand.tools.results import schema_problem
from deskhand.worker.assignment import Wish, bot_and_workspace, usual_brief
from deskhand.worker.tasks import Tasks

_MAX_SCHEMA_CHARS = 50_000
_MAX_COMMAND_BYTES = 100_000  # Linux allows 128 KiB in one argument.
_MODEL_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._:@/+-]{0,199}(?<!/)")


async def brief_of(
    tasks: Tasks, caller: Caller, settings: Settings, new: bodies.NewTask
) -> tuple[TaskCreated, Wish]:
    budget, files = new.budget or bodies.BudgetBody(), bodies.decoded_files(new.files or [])
    wish = Wish(new.bot, new.workspace, new.computer)
    usual = usual_brief(settings, bodies.require_words(new.description, "description"))
    brief = replace(
        usual,
        title=new.title,
        params=bodies.checked_params(new.params),
        priority=new.priority or Priority.MEDIUM,
        run_at=bodies.checked_time(new.run_at),
        review=bool(new.review),
        budget=usual.budget.changed(budget.usd, budget.turns, budget.seconds),
        labels=tuple(new.labels or ()),
        verify=checked_command(new.verify),
        output_schema=_checked_schema(new.output_schema),
        approve_plan=bool(new.approve_plan),
        models=models_by_role(new.model, new.models),
        session=checked_session(new.session) if new.session else None,
        files=await _stored(tasks, caller, wish, files) if files else (),
    )
    return brief, wish


async def _stored(tasks: Tasks, caller: Caller, wish: Wish, files: dict[str, bytes]) -> tuple[File, ...]:
    _, workspace = await bot_and_workspace(tasks.database, caller, wish)
    return await stored_files(tasks, workspace.id, files)


async def stored_files(tasks: Tasks, workspace: str, files: dict[str, bytes]) -> tuple[File, ...]:
    mask, stored = await vault.mask_in(tasks.database, workspace), []
    for name, data in files.items():
        try:
            stored.append(File(name, await tasks.blobs.put(await asyncio.to_thread(masked_file, data, mask))))
        except HoldsSecret as error:
            raise invalid("files", f"{mask.text(name)}: {error} Take the value out of it.") from None
    return tuple(stored)


async def brief_again(tasks: Tasks, settings: Settings, task: Task) -> tuple[TaskCreated, Wish]:
    """To start at once, with the models that the task came to use and its bot as that is now."""
    bot, wanted = task.brief.bot, task.brief.computer
    if wanted and not await fleet.find(tasks.database, wanted.id):
        raise Forbidden(f"The task's computer, {wanted.name}, has been deleted. Create a new task instead.")
    if bot and (await records.get(tasks.database, BOTS, bot.id)).deleted:
        raise Forbidden(f"The task's bot, {bot.name}, has been deleted. Create a new task instead.")
    if play := task.brief.play:
        raise Forbidden(f"The task played the routine {play.name}. Run that routine instead.")
    notify = usual_brief(settings, "").notify
    brief = replace(task.brief, run_at=None, models=task.models, notify=notify, parent=None, schedule=None)
    return brief, Wish(bot.id if bot else None, task.workspace, wanted.id if wanted else None)


def checked_session(name: str) -> str:
    if not re.fullmatch(r"[^\x00-\x1f/]{1,200}", name.strip()) or name.strip() in (".", ".."):
        raise invalid("session", "give any name of up to 200 characters, on one line and with no slash.")
    return name.strip()


def models_by_role(model: str | None, models: bodies.ModelsBody | None) -> dict[str, str]:
    chosen = {} if model is None else {str(role): checked_model(model, "model") for role in MODEL_ROLES}
    for role in MODEL_ROLES:
        if (name := getattr(models, role, None)) is not None:
            chosen[str(role)] = checked_model(name, f"models.{role}")
    return chosen


def checked_model(name: str, field: str) -> str:
    if not _MODEL_NAME.fullmatch(name):
        raise invalid(
            field, "give NAME, openai/NAME or relay/NAME, in at most 200 letters, digits and . _ : @ / + -"
        )
    return name


def checked_command(command: str | None) -> str | None:
    if command is not None and not command.strip():
        raise invalid("verify", "it is empty, and would always pass. Give a command, or leave it out.")
    if command is not None and len(command.encode()) > _MAX_COMMAND_BYTES:
        raise invalid("verify", f"it is over {_MAX_COMMAND_BYTES} bytes. Make it shorter.")
    return command


def _checked_schema(schema: dict[str, Any] | bool | None) -> dict[str, Any] | bool | None:
    if schema is None:
        return None
    if schema is False:
        raise invalid("output_schema", 'no result fits `false`. Give a schema, such as {"type": "object"}.')
    if len(json.dumps(schema, ensure_ascii=False)) > _MAX_SCHEMA_CHARS:
        raise invalid("output_schema", f"it is over {_MAX_SCHEMA_CHARS} characters. Give a smaller one.")
    if problem := schema_problem(schema):
        raise invalid("output_schema", problem)
    return schema
