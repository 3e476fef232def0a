"""Creating, finding and steering tasks."""

import uuid
from datetime import datetime
from typing import Annotated, Any

import msgspec
from litestar import Controller, delete, get, post
from litestar.params import Parameter
from msgspec.structs import replace

from deskhand.api import bodies
from deskhand.api.briefs import brief_again, brief_of, models_by_role
from deskhand.api.holds import with_holds
from deskhand.api.lookup import (
    MAX_PAGE,
    Cursor,
    Limit,
    TaskId,
    existing,
    new_cause,
    no_such_task,
    read_cursor,
    well_formed,
    write_cursor,
)
from deskhand.api.problems import invalid
from deskhand.api.saying import say_once
from deskhand.api.team.lookup import open_workspace
from deskhand.events import commands
from deskhand.events.evolve import fold
from deskhand.events.task import Task
from deskhand.events.task_events import TaskCreated
from deskhand.events.team.batches import BATCHES
from deskhand.events.team.bots import BOTS
from deskhand.events.team.records import Stream
from deskhand.events.team.rights import Caller
from deskhand.events.team.routines import ROUTINES
from deskhand.events.team.workspaces import WORKSPACES
from deskhand.events.values import DEFAULT, OWNER, Status
from deskhand.events.views import Page, TaskView, view_task
from deskhand.runtime.settings import Settings
from deskhand.store import listing, log, records
from deskhand.store.database import Database
from deskhand.worker.assignment import Wish, one, start
from deskhand.worker.tasks import Tasks

_IDEMPOTENCY = uuid.UUID("5c0f6f0e-6d0b-4c4e-9a57-1f3d1c6b7a21")

Key = Annotated[str | None, Parameter(header="Idempotency-Key", max_length=500)]


class TaskRoutes(Controller):
    path = "/tasks"
    tags = ("Tasks",)

    @post(summary="Create a task")
    async def create_task(
        self,
        tasks: Tasks,
        caller: Caller,
        settings: Settings,
        data: bodies.NewTask,
        key: Key = None,
    ) -> TaskView:
        return await create_once(tasks, caller, *await brief_of(tasks, caller, settings, data), key)

    @post("/{id:str}/again", summary="Create a new task with the same brief and files")
    async def run_again(
        self, tasks: Tasks, caller: Caller, settings: Settings, id: TaskId, key: Key = None
    ) -> TaskView:
        brief, wish = await brief_again(tasks, settings, await existing(tasks, id))
        return await create_once(tasks, caller, brief, wish, key)

    @get(summary="List tasks, newest first")
    async def list_tasks(
        self,
        tasks: Tasks,
        caller: Caller,
        status: Annotated[str | None, Parameter(description="One or several, with commas.")] = None,
        q: Annotated[str | None, Parameter(description="Text in the title or description.")] = None,
        workspace: Annotated[str | None, Parameter(description="Its name or id.")] = None,
        bot: Annotated[str | None, Parameter(description="Its name or id.")] = None,
        session: str | None = None,
        mine: Annotated[bool, Parameter(description="Only those that you asked for.")] = False,
        routine: Annotated[str | None, Parameter(description="Those that played it. Its name or id.")] = None,
        batch: Annotated[str | None, Parameter(description="Its rows. Its name or id.")] = None,
        rows: Annotated[bool, Parameter(description="False leaves the rows of batches out.")] = True,
        limit: Limit = 50,
        cursor: Cursor = None,
    ) -> Page[TaskView]:
        bodies.require_storable(q, "q")
        bodies.require_storable(session, "session")
        limit = min(limit, MAX_PAGE)
        among = listing.Among(None, bot, session, caller.actor if mine else None, routine, batch, rows)
        among = await _by_ids(tasks.database, caller, workspace, among)
        found = await listing.list_tasks(
            tasks.database, _statuses(status), q, _read_cursor(cursor), limit + 1, among
        )
        shown = await with_holds(tasks.database, found[:limit])
        return Page(shown, _write_cursor(found[limit - 1]) if len(found) > limit else None)

    @get("/{id:str}", summary="Get a task")
    async def get_task(
        self,
        tasks: Tasks,
        id: TaskId,
        at: Annotated[int | None, Parameter(ge=1, description="As it stood at this version.")] = None,
    ) -> TaskView:
        view = await listing.find_task(tasks.database, well_formed(id))
        if view is None:
            raise no_such_task(id)
        if at is None:
            return (await with_holds(tasks.database, [view]))[0]
        if at > view.version:
            raise invalid("at", f"the task has versions 1 to {view.version}.")
        return view_task(fold(Task(id), await log.read(tasks.database, id, limit=at)))

    @delete("/{id:str}", summary="Delete a task, cancelling it first if it is live")
    async def delete_task(self, tasks: Tasks, id: TaskId) -> None:
        await _command(tasks, id, commands.Delete())

    @post("/{id:str}/messages", summary="Steer a task, answer it, or follow up on it")
    async def say(self, tasks: Tasks, id: TaskId, data: bodies.NewMessage, key: Key = None) -> TaskView:
        text = bodies.require_words(data.text, "text")
        return view_task(await say_once(tasks, await existing(tasks, id), text, key))

    @post("/{id:str}/move", status_code=200, summary="Move a task to another workspace, or within its own")
    async def move_task(self, tasks: Tasks, caller: Caller, id: TaskId, data: bodies.Move) -> TaskView:
        async with tasks.database.locked(records.USING) as database:
            task = await existing(tasks, id, database)
            await open_workspace(database, caller, task.workspace, "operator")
            to = await open_workspace(database, caller, data.workspace or task.workspace, "operator")
            task, _ = await tasks.apply(
                task, commands.Move(to.id, data.position, to.learns), new_cause(), database=database
            )
        return view_task(task)

    @post("/{id:str}/cancel", status_code=200, summary="Cancel a task")
    async def cancel(self, tasks: Tasks, id: TaskId) -> TaskView:
        return await _command(tasks, id, commands.Cancel())

    @post("/{id:str}/pause", status_code=200, summary="Pause a task")
    async def pause(self, tasks: Tasks, id: TaskId) -> TaskView:
        return await _command(tasks, id, commands.Pause())

    @post("/{id:str}/takeover", status_code=200, summary="Take the task's computer from the agent")
    async def takeover(self, tasks: Tasks, id: TaskId) -> TaskView:
        return await _command(tasks, id, commands.TakeOver())

    @post("/{id:str}/resume", status_code=200, summary="Resume a task, and hand its computer back")
    async def resume(self, tasks: Tasks, id: TaskId, data: bodies.Resumption | None = None) -> TaskView:
        data = data or bodies.Resumption()
        budget, models = data.budget or bodies.BudgetBody(), models_by_role(data.model, data.models)
        return await _command(tasks, id, commands.Resume(budget.usd, budget.turns, budget.seconds, models))

    @post("/{id:str}/approve", status_code=200, summary="Approve the plan, actions or result that waits")
    async def approve(self, tasks: Tasks, id: TaskId, data: bodies.Approval | None = None) -> TaskView:
        return await _command(tasks, id, commands.Approve(data.version if data else None))

    @post("/{id:str}/reject", status_code=200, summary="Refuse the plan, actions or result that waits")
    async def reject(self, tasks: Tasks, id: TaskId, data: bodies.Rejection | None = None) -> TaskView:
        data = data or bodies.Rejection()
        return await _command(tasks, id, commands.Reject(data.note or "", data.version))


async def create_once(
    tasks: Tasks,
    caller: Caller,
    brief: TaskCreated,
    wish: Wish,
    key: str | None,
    opening: commands.Opening = (),
) -> TaskView:
    """Each caller has keys of its own, or one could be handed another's task."""
    keys = _IDEMPOTENCY if caller.actor == OWNER else uuid.uuid5(_IDEMPOTENCY, caller.actor)
    task = await tasks.load(str(uuid.uuid5(keys, key))) if key else Task(str(uuid.uuid4()))
    if task.version == 0:
        task = await start(tasks, caller, task.id, brief, wish, new_cause(), opening)
    if task.deleted or not caller.may("viewer", task.workspace):
        raise commands.Forbidden("The task with this Idempotency-Key was deleted or moved. Use a new key.")
    return view_task(task)


async def _by_ids(
    database: Database, caller: Caller, workspace: str | None, named: listing.Among
) -> listing.Among:
    within = (await one(database, caller, WORKSPACES, workspace)).id if workspace else None

    async def id_of(stream: Stream[Any, Any], name: str | None) -> str | None:
        return str((await one(database, caller, stream, name, within)).id) if name else None

    return replace(
        named,
        workspaces=[within] if within else caller.reach(),
        bot=DEFAULT if named.bot == DEFAULT else await id_of(BOTS, named.bot),
        routine=await id_of(ROUTINES, named.routine),
        batch=await id_of(BATCHES, named.batch),
    )


async def _command(tasks: Tasks, task_id: str, command: commands.PersonCommand) -> TaskView:
    task, _ = await tasks.apply(await existing(tasks, task_id), command, new_cause())
    return view_task(task)


def _statuses(text: str | None) -> list[Status]:
    try:
        return [Status(name.strip()) for name in text.split(",")] if text else []
    except ValueError:
        raise invalid("status", f"use one or more of {', '.join(Status)}.") from None


def _write_cursor(last: TaskView) -> str:
    return write_cursor(last.created_at, last.id)


def _read_cursor(cursor: str | None) -> tuple[datetime, str] | None:
    place = read_cursor(cursor, tuple[Annotated[datetime, msgspec.Meta(tz=True)], uuid.UUID])
    return (place[0], str(place[1])) if place else None
