"""Batches and their ledgers."""

import asyncio
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import PurePath
from typing import Annotated, Literal

from litestar import Controller, Response, delete, get, post
from litestar.exceptions import NotFoundException
from litestar.params import Parameter

from deskhand.api.batches.bodies import GoingOn, NewBatch, Settlement
from deskhand.api.batches.creating import creation_of, dry_run, rows_in
from deskhand.api.file_routes import as_attachment
from deskhand.api.lookup import MAX_PAGE, Cursor, Limit, position
from deskhand.api.problems import invalid
from deskhand.api.task_routes import Key
from deskhand.api.team.lookup import InWorkspace, NameOrId, open_workspace, reach_within
from deskhand.bus import batches as news
from deskhand.events.commands import Forbidden
from deskhand.events.team import decide_batches as decide
from deskhand.events.team.batch_views import BatchView, RowView
from deskhand.events.team.batches import BATCHES, ROW_STATES, Batch, BatchEvent
from deskhand.events.team.rights import Caller
from deskhand.events.team.routines import ROUTINES
from deskhand.events.team.workspaces import WORKSPACES
from deskhand.events.views import Page
from deskhand.routines import library
from deskhand.routines.batching import version_to_go_on_with
from deskhand.routines.rows.exporting import as_csv, as_xlsx
from deskhand.runtime.settings import Settings
from deskhand.store import batches, ledger, records
from deskhand.store.database import Database
from deskhand.worker.assignment import one
from deskhand.worker.tasks import Tasks

_IDEMPOTENCY = uuid.UUID("0b6f3a52-8f0e-4f43-9d0c-6a1d52c7e9b4")
_FORMATS = {
    "csv": (as_csv, "text/csv"),
    "xlsx": (as_xlsx, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}


class BatchRoutes(Controller):
    path = "/batches"
    tags = ("Batches",)

    @post(summary="Play a routine for each row of a file; a dry run saves nothing, and answers 200")
    async def create_batch(
        self, tasks: Tasks, caller: Caller, settings: Settings, data: NewBatch, key: Key = None
    ) -> Response[BatchView]:
        database = tasks.database
        batch_id = str(
            uuid.uuid5(_IDEMPOTENCY, f"{caller.actor}\n{key}") if key and not data.dry_run else uuid.uuid4()
        )
        if (batch := await records.get(database, BATCHES, batch_id)).version == 0:
            near = (await one(database, caller, WORKSPACES, data.workspace)).id if data.workspace else None
            routine = await one(database, caller, ROUTINES, data.routine, near)
            caller.require("operator", routine.workspace)
            if near not in (None, routine.workspace):
                raise invalid(
                    "workspace", f"the routine {routine.name} is in another, and its batches with it."
                )
            version = await library.load_version(database, routine, data.version)
            found = await rows_in(database, routine, version.script, data)
            if data.dry_run:
                created = await creation_of(database, settings, caller, routine, version, data, found)
                return Response(await dry_run(database, batch_id, created, version), status_code=200)
            async with batches.held(database, batch_id, routine.id) as (session, batch):
                routine = await one(
                    session, caller, ROUTINES, routine.id
                )  # It may have been deleted meanwhile.
                created = await creation_of(session, settings, caller, routine, version, data, found)
                batch = await _append(tasks, session, batch, [] if batch.version else [created])
        if batch.deleted or not caller.may("viewer", batch.workspace):
            raise Forbidden("The batch with this Idempotency-Key was deleted. Use a new key.")
        return Response(await _view(database, batch), status_code=201)

    @get(summary="List batches, newest first")
    async def list_batches(
        self,
        tasks: Tasks,
        caller: Caller,
        workspace: InWorkspace = None,
        routine: Annotated[str | None, Parameter(description="Its name or id.")] = None,
        limit: Limit = 50,
        cursor: Cursor = None,
    ) -> Page[BatchView]:
        database, start, limit = tasks.database, position(cursor), min(limit, MAX_PAGE)
        reach = await reach_within(database, caller, workspace)
        near = reach[0] if workspace and reach else None
        routine = (await one(database, caller, ROUTINES, routine, near)).id if routine else None
        found = await batches.newest(database, reach, routine, start, limit + 1)
        return Page(
            await batches.views(database, found[:limit]), str(start + limit) if found[limit:] else None
        )

    @get("/{id:str}", summary="Get a batch")
    async def get_batch(self, tasks: Tasks, caller: Caller, id: NameOrId) -> BatchView:
        return await _view(tasks.database, await _batch_at(tasks.database, caller, id))

    @delete("/{id:str}", summary="Delete a batch that is not at work; its tasks stay, and its keys count")
    async def delete_batch(self, tasks: Tasks, caller: Caller, id: NameOrId) -> None:
        async with _held(tasks, caller, id) as (database, batch):
            await _append(tasks, database, batch, decide.delete(batch))

    @post("/{id:str}/pause", status_code=200, summary="Start no more rows; those that have begun go on")
    async def pause_batch(self, tasks: Tasks, caller: Caller, id: NameOrId) -> BatchView:
        async with _held(tasks, caller, id) as (database, batch):
            return await _view(database, await _append(tasks, database, batch, decide.pause(batch)))

    @post("/{id:str}/cancel", status_code=200, summary="Cancel the rows that have not begun")
    async def cancel_batch(self, tasks: Tasks, caller: Caller, id: NameOrId) -> BatchView:
        async with _held(tasks, caller, id) as (database, batch):
            events = decide.cancel(batch, await ledger.unsettled(database, batch.id))
            return await _view(database, await _append(tasks, database, batch, events))

    @post(
        "/{id:str}/resume", status_code=200, summary="Go on with a paused or stopped batch, with your rights"
    )
    async def resume_batch(
        self, tasks: Tasks, caller: Caller, id: NameOrId, data: GoingOn | None = None
    ) -> BatchView:
        return await _go_on(tasks, caller, id, data, retries=False)

    @post(
        "/{id:str}/retry", status_code=200, summary="Try again the rows that are not done, where that is safe"
    )
    async def retry_batch(
        self, tasks: Tasks, caller: Caller, id: NameOrId, data: GoingOn | None = None
    ) -> BatchView:
        return await _go_on(tasks, caller, id, data, retries=True)

    @get("/{id:str}/rows", summary="List a batch's rows, in the order of its file")
    async def list_rows(
        self,
        tasks: Tasks,
        caller: Caller,
        id: NameOrId,
        wanted: Annotated[str, Parameter(query="state", description="One or several, with commas.")] = "",
        limit: Limit = 100,
        cursor: Cursor = None,
    ) -> Page[RowView]:
        batch, limit = await _batch_at(tasks.database, caller, id), min(limit, MAX_PAGE)
        if (states := decide.states_in(wanted)) is None:
            raise invalid("state", f"use one or more of {', '.join(ROW_STATES)}.")
        rows = await ledger.rows(tasks.database, batch.id, states, position(cursor), limit + 1)
        return Page(rows[:limit], str(rows[limit - 1].number) if rows[limit:] else None)

    @post(
        "/{id:str}/rows/{number:int}/settle",
        status_code=200,
        summary="Say whether a doubtful row was entered",
    )
    async def settle_row(
        self,
        tasks: Tasks,
        caller: Caller,
        id: NameOrId,
        number: Annotated[int, Parameter(ge=1, lt=2**31)],
        data: Settlement,
    ) -> RowView:
        async with _held(tasks, caller, id) as (database, batch):
            row = await _row_at(database, batch, number)
            await _append(tasks, database, batch, decide.settle(row, caller.actor, data.entered))
            return await _row_at(database, batch, number)

    @get("/{id:str}/export", summary="Download the ledger as a spreadsheet")
    async def export_batch(
        self, tasks: Tasks, caller: Caller, id: NameOrId, format: Literal["xlsx", "csv"] = "xlsx"
    ) -> Response[bytes]:
        batch, (write, media_type) = await _batch_at(tasks.database, caller, id), _FORMATS[format]
        data = await asyncio.to_thread(
            write, batch.terms.columns, await ledger.rows(tasks.database, batch.id)
        )
        name = f"{PurePath(batch.terms.file_name).stem}-ledger.{format}"
        return Response(data, media_type=media_type, headers=as_attachment(name))


async def _batch_at(database: Database, caller: Caller, name_or_id: str) -> Batch:
    found = await records.find(database, BATCHES, name_or_id, caller.reach())
    if not found:
        raise NotFoundException(f"No batch is named {name_or_id}. GET /api/v1/batches lists them.")
    if len(found) > 1:
        newest = max(found, key=lambda batch: batch.created_at)
        raise invalid(
            "id", f"{len(found)} batches are named {name_or_id}. Give an id: the newest is {newest.id}."
        )
    return found[0]


async def _row_at(database: Database, batch: Batch, number: int) -> RowView:
    rows = await ledger.rows(database, batch.id, after=number - 1, limit=1)
    if not rows or rows[0].number != number:
        raise NotFoundException(f"The batch has no row {number}. Rows have their numbers from its file.")
    return rows[0]


@asynccontextmanager
async def _held(tasks: Tasks, caller: Caller, name_or_id: str) -> AsyncIterator[tuple[Database, Batch]]:
    found = await _batch_at(tasks.database, caller, name_or_id)
    caller.require("operator", found.workspace)
    async with batches.held(tasks.database, found.id, found.terms.routine) as (database, _):
        yield database, await _batch_at(database, caller, found.id)  # It may have been deleted meanwhile.


async def _go_on(
    tasks: Tasks, caller: Caller, name: str, data: GoingOn | None, *, retries: bool
) -> BatchView:
    async with _held(tasks, caller, name) as (database, batch):
        await open_workspace(database, caller, batch.workspace, "operator")
        version = await version_to_go_on_with(database, batch.terms)
        events = decide.go_on(
            batch, caller.actor, version, data.stop_after if data else None, retries=retries
        )
        return await _view(database, await _append(tasks, database, batch, events))


async def _append(tasks: Tasks, database: Database, batch: Batch, events: list[BatchEvent]) -> Batch:
    batch = await batches.append(database, batch, tasks.actor, events)
    await news.tell(tasks.bus, batch.id, by_person=True)
    return batch


async def _view(database: Database, batch: Batch) -> BatchView:
    return (await batches.views(database, [batch]))[0]
