"""Workspaces."""

import uuid
from typing import Annotated

from litestar import Controller, delete, get, patch, post
from msgspec import Meta

from deskhand.api.bodies import Body
from deskhand.api.lookup import MAX_PAGE, Cursor, Limit, new_cause, page_of
from deskhand.api.team.lookup import NameOrId, checked_name, record_at
from deskhand.bus import stream
from deskhand.events.team import workspaces as events
from deskhand.events.team.quotas import Quotas, QuotaUse, held_back
from deskhand.events.team.records import EVERY
from deskhand.events.team.rights import Caller
from deskhand.events.team.views import WorkspaceView
from deskhand.events.team.workspaces import MAX_CONTEXT_CHARS, WORKSPACES, Workspace, WorkspaceEvent
from deskhand.events.values import DEFAULT, Role
from deskhand.events.views import Page
from deskhand.store import callers, records, users, workloads
from deskhand.worker.tasks import Tasks

Context = Annotated[str, Meta(max_length=MAX_CONTEXT_CHARS)]
Count = Annotated[int, Meta(ge=0, le=10**6)]


class QuotasBody(Body, frozen=True):
    """All three at once. One that is left out is no limit."""

    tasks: Count | None = None
    computers: Count | None = None
    daily_usd: Annotated[float, Meta(ge=0, le=10**9)] | None = None


class NewWorkspace(Body, frozen=True):
    name: str
    context: Context | None = None
    quotas: QuotasBody | None = None
    learns: bool | None = None


class WorkspaceChange(Body, frozen=True):
    name: str | None = None
    context: Context | None = None
    quotas: QuotasBody | None = None
    learns: bool | None = None
    position: float | None = None


class WorkspaceRoutes(Controller):
    path = "/workspaces"
    tags = ("Workspaces",)

    @post(summary="Create a workspace")
    async def create_workspace(self, tasks: Tasks, caller: Caller, data: NewWorkspace) -> WorkspaceView:
        caller.require("admin", EVERY)
        created = events.WorkspaceCreated(
            checked_name(data.name),
            data.context or "",
            _quotas(data.quotas) or Quotas(),
            data.learns is not False,
        )
        workspace = await records.change(
            tasks.database, WORKSPACES, str(uuid.uuid4()), lambda _: [created], caller.actor, new_cause()
        )
        return _view(workspace, {})

    @get(summary="List workspaces, in the sidebar's order")
    async def list_workspaces(
        self, tasks: Tasks, caller: Caller, limit: Limit = MAX_PAGE, cursor: Cursor = None
    ) -> Page[WorkspaceView]:
        found = await records.all_of(tasks.database, WORKSPACES, caller.reach())
        used = await workloads.quota_use(tasks.database)
        return page_of([_view(each, used) for each in sorted(found, key=lambda w: w.position)], limit, cursor)

    @get("/{id:str}", summary="Get a workspace")
    async def get_workspace(self, tasks: Tasks, caller: Caller, id: NameOrId) -> WorkspaceView:
        workspace = await record_at(tasks.database, caller, WORKSPACES, id)
        return _view(workspace, await workloads.quota_use(tasks.database))

    @patch("/{id:str}", summary="Change a workspace")
    async def change_workspace(
        self, tasks: Tasks, caller: Caller, id: NameOrId, data: WorkspaceChange
    ) -> WorkspaceView:
        workspace, quotas = (
            await record_at(tasks.database, caller, WORKSPACES, id, "admin"),
            _quotas(data.quotas),
        )
        if quotas not in (None, workspace.quotas):
            caller.require("admin", EVERY)  # A quota that its own admin could lift would bind nobody.
        name = None if data.name is None else checked_name(data.name, workspace.name)
        changed = events.WorkspaceChanged(name, data.context, quotas, data.learns, data.position)
        view = await _change(tasks, caller, workspace.id, changed)
        await stream.offer(tasks.bus, DEFAULT, Role.SCHEDULER)  # A task may have waited for this quota.
        return view

    @post("/{id:str}/archive", status_code=200, summary="Close it to new work; all in it stays readable")
    async def archive_workspace(self, tasks: Tasks, caller: Caller, id: NameOrId) -> WorkspaceView:
        return await _change(tasks, caller, id, events.WorkspaceArchived())

    @post("/{id:str}/restore", status_code=200, summary="Open an archived workspace again")
    async def restore_workspace(self, tasks: Tasks, caller: Caller, id: NameOrId) -> WorkspaceView:
        return await _change(tasks, caller, id, events.WorkspaceRestored())

    @delete("/{id:str}", summary="Delete a workspace that holds nothing")
    async def delete_workspace(self, tasks: Tasks, caller: Caller, id: NameOrId) -> None:
        await _change(tasks, caller, id, events.WorkspaceDeleted())


async def _change(tasks: Tasks, caller: Caller, name_or_id: str, event: WorkspaceEvent) -> WorkspaceView:
    async with tasks.database.locked(records.REMOVING) as database:
        workspace = await record_at(database, caller, WORKSPACES, name_or_id, "admin")
        find_users = users.kept_in if isinstance(event, events.WorkspaceDeleted) else users.at_work_in
        in_the_way = await find_users(database, caller, workspace.id)
        workspace = await records.change(
            database,
            WORKSPACES,
            workspace.id,
            lambda now: events.decide_workspace(now, event, in_the_way),
            caller.actor,
            new_cause(),
        )
        if workspace.deleted:
            await callers.drop_roles_in(database, workspace.id, caller.actor, new_cause())
    return _view(workspace, await workloads.quota_use(tasks.database))


def _quotas(body: QuotasBody | None) -> Quotas | None:
    return Quotas(body.tasks, body.computers, body.daily_usd) if body else None


def _view(workspace: Workspace, use_of_all: dict[str, QuotaUse]) -> WorkspaceView:
    used, is_default = use_of_all.get(workspace.id, QuotaUse()), workspace.id == DEFAULT
    return WorkspaceView(
        id=workspace.id,
        name=workspace.name,
        context=workspace.context,
        quotas=workspace.quotas,
        used=used,
        held_back=held_back(workspace.quotas, used, needs_computer=True),
        learns=workspace.learns,
        archived=workspace.archived,
        position=workspace.position,
        version=workspace.version,
        created_at=None if is_default else workspace.created_at,
        created_by=None if is_default else workspace.created_by,
    )
