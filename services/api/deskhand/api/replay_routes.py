"""Taking a task away as one file, and starting another from a moment of it."""

from contextlib import suppress
from typing import Annotated

from litestar import Controller, get, post
from litestar.params import Parameter
from litestar.response import Stream
from msgspec import Meta
from msgspec.structs import replace

from deskhand.api import bodies
from deskhand.api.briefs import brief_again, models_by_role
from deskhand.api.exporting import exported
from deskhand.api.file_routes import as_attachment
from deskhand.api.lookup import TaskId, existing, no_such_task, well_formed
from deskhand.api.problems import invalid
from deskhand.api.task_routes import Key, create_once
from deskhand.events.commands import Opening
from deskhand.events.envelope import blobs_in
from deskhand.events.evolve import fold
from deskhand.events.forks import opening_of_fork, what_comes_along
from deskhand.events.task import Task
from deskhand.events.task_events import TaskCreated, TaskForked
from deskhand.events.team.rights import Caller
from deskhand.events.views import ForkView, TaskView
from deskhand.runtime.settings import Settings
from deskhand.store import listing, log
from deskhand.store.blobs import MissingBlob
from deskhand.worker.assignment import Wish, assign
from deskhand.worker.tasks import Tasks

_ZIP = "application/zip"


class NewFork(bodies.Body, frozen=True):
    at: Annotated[int, Meta(ge=1, description="The version to start from.")]
    say: bodies.Text | None = None
    model: str | None = None
    models: bodies.ModelsBody | None = None
    budget: bodies.BudgetBody | None = None


class ReplayRoutes(Controller):
    path = "/tasks/{id:str}"
    tags = ("History",)

    @get("/export", media_type=_ZIP, summary="Download the task as one file, which opens without a server")
    async def export_task(self, tasks: Tasks, id: TaskId) -> Stream:
        task = await listing.find_task(tasks.database, well_formed(id))
        if task is None:
            raise no_such_task(id)
        history = await log.read(tasks.database, id, limit=task.version)
        with suppress(MissingBlob):  # The export lists those.
            await tasks.blobs.require_readable([blob for each in history for blob in blobs_in(each.event)])
        chunks = exported(tasks.blobs, task, history)
        return Stream(chunks, media_type=_ZIP, headers=as_attachment(f"task-{id[:8]}.deskhand.zip"))

    @get("/fork", summary="Say what would come along to a fork")
    async def preview_fork(
        self,
        tasks: Tasks,
        caller: Caller,
        settings: Settings,
        id: TaskId,
        at: Annotated[int, Parameter(ge=1, description="The version to start from.")],
    ) -> ForkView:
        brief, wish, (forked, *_) = await _fork_of(tasks, settings, id, NewFork(at))
        assert isinstance(forked, TaskForked)
        return ForkView(what_comes_along(await assign(tasks.database, caller, brief, wish), forked))

    @post("/fork", summary="Start a new task from a moment of this one")
    async def fork_task(
        self, tasks: Tasks, caller: Caller, settings: Settings, id: TaskId, data: NewFork, key: Key = None
    ) -> TaskView:
        brief, wish, opening = await _fork_of(tasks, settings, id, data)
        return await create_once(tasks, caller, brief, wish, key, opening)


async def _fork_of(
    tasks: Tasks, settings: Settings, task_id: str, new: NewFork
) -> tuple[TaskCreated, Wish, Opening]:
    now = await existing(tasks, task_id)
    if new.at > now.version:
        raise invalid("at", f"the task has versions 1 to {now.version}.")
    instruction = None if new.say is None else bodies.require_words(new.say, "say")
    history = await log.read(tasks.database, task_id, limit=now.version)
    then, budget = fold(Task(task_id), history[: new.at]), new.budget or bodies.BudgetBody()
    brief, wish = await brief_again(tasks, settings, now)
    brief = replace(
        brief,
        models=then.models | models_by_role(new.model, new.models),
        budget=then.budget.changed(budget.usd, budget.turns, budget.seconds),
    )
    return brief, wish, opening_of_fork(then, history, instruction)
