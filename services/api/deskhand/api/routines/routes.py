"""Routines, their versions and their runs."""

import asyncio
import uuid
from typing import Annotated

from litestar import Controller, Response, delete, get, patch, post
from litestar.exceptions import NotFoundException
from litestar.params import Parameter
from msgspec.structs import replace

from deskhand.api.bodies import decoded_files
from deskhand.api.briefs import stored_files
from deskhand.api.file_routes import as_attachment
from deskhand.api.lookup import (
    MAX_PAGE,
    Cursor,
    Limit,
    TaskId,
    existing,
    new_cause,
    page_of,
    position,
    seen_by,
)
from deskhand.api.routines import drafts
from deskhand.api.routines.bodies import NewRoutine, NewRun, NewVersion, RoutineChange, options_of
from deskhand.api.task_routes import Key, create_once
from deskhand.api.team.lookup import (
    InWorkspace,
    NameOrId,
    checked_name,
    open_workspace,
    reach_within,
    record_at,
)
from deskhand.events.commands import Forbidden
from deskhand.events.team.records import require_unused
from deskhand.events.team.rights import Caller
from deskhand.events.team.routine_views import ProposalView, RoutineView, VersionSummary, VersionView
from deskhand.events.team.routines import (
    ROUTINES,
    Routine,
    RoutineCreated,
    RoutineDeleted,
    RoutineEvent,
    RoutineRenamed,
    Version,
)
from deskhand.events.views import Page, TaskView
from deskhand.routines import library
from deskhand.routines.file import write_routine
from deskhand.routines.starting import brief_for_play, wish_for
from deskhand.routines.viewing import view_routine, view_script, view_version
from deskhand.runtime.settings import Settings
from deskhand.store import records, users, vault
from deskhand.store.database import Database
from deskhand.worker.tasks import Tasks

Number = Annotated[int, Parameter(description="The version's, from 1.")]
_YAML, _PNG = "application/yaml", "image/png"


class RoutineRoutes(Controller):
    path = "/routines"
    tags = ("Routines",)

    @post(summary="Save a task or a file as a routine, or as the next version of the one with that name")
    async def create_routine(self, tasks: Tasks, caller: Caller, data: NewRoutine) -> RoutineView:
        name, where = checked_name(data.name), data.workspace
        if where is None and data.task is not None:
            where = (await seen_by(tasks, caller, data.task)).workspace
        workspace = (await open_workspace(tasks.database, caller, where, "operator")).id
        routine = Routine(id=str(uuid.uuid4()), name=name, workspace=workspace)
        if drafts.has_source(data):
            [routine] = await records.find(tasks.database, ROUTINES, name, [workspace]) or [routine]
            await _add_version(tasks, caller, routine, data)
        else:
            async with tasks.database.locked(records.USING) as database:
                await open_workspace(database, caller, workspace, "operator")
                await _append(database, caller, routine, RoutineCreated(name, workspace))
        return view_routine(await records.get(tasks.database, ROUTINES, routine.id))

    @get(summary="List routines, by name")
    async def list_routines(
        self,
        tasks: Tasks,
        caller: Caller,
        workspace: InWorkspace = None,
        limit: Limit = 100,
        cursor: Cursor = None,
    ) -> Page[RoutineView]:
        reach = await reach_within(tasks.database, caller, workspace)
        return page_of(
            [*map(view_routine, await records.all_of(tasks.database, ROUTINES, reach))], limit, cursor
        )

    @get("/{id:str}", summary="Get a routine")
    async def get_routine(self, tasks: Tasks, caller: Caller, id: NameOrId) -> RoutineView:
        return view_routine(await record_at(tasks.database, caller, ROUTINES, id))

    @patch("/{id:str}", summary="Rename a routine")
    async def change_routine(
        self, tasks: Tasks, caller: Caller, id: NameOrId, data: RoutineChange
    ) -> RoutineView:
        routine = await record_at(tasks.database, caller, ROUTINES, id, "operator")
        await open_workspace(tasks.database, caller, routine.workspace, "operator")
        if (name := checked_name(data.name, routine.name)) != routine.name:
            routine = await _append(tasks.database, caller, routine, RoutineRenamed(name))
        return view_routine(routine)

    @delete("/{id:str}", summary="Delete a routine and its versions; the tasks that played it stay")
    async def delete_routine(self, tasks: Tasks, caller: Caller, id: NameOrId) -> None:
        async with tasks.database.locked(records.REMOVING) as database:
            routine = await record_at(database, caller, ROUTINES, id, "operator")
            in_the_way = await users.of_record(database, caller, routine.id)
            require_unused(f"The routine {routine.name} cannot be deleted", in_the_way)
            await _append(database, caller, routine, RoutineDeleted())

    @post("/{id:str}/runs", summary="Play a routine once")
    async def run_routine(
        self,
        tasks: Tasks,
        caller: Caller,
        settings: Settings,
        id: NameOrId,
        data: NewRun,
        key: Key = None,
    ) -> TaskView:
        database, options = tasks.database, options_of(data)
        routine = await record_at(database, caller, ROUTINES, id, "operator")
        version = await library.load_version(database, routine, data.version)
        brief = await brief_for_play(database, settings, caller, routine, version, data.values or {}, options)
        given = await stored_files(tasks, routine.workspace, decoded_files(data.files or []))
        files = {file.name: file for file in (*brief.files, *given)}
        brief = replace(brief, title=data.title or brief.title, files=tuple(files.values()))
        return await create_once(tasks, caller, brief, wish_for(routine, version, options), key)


class VersionRoutes(Controller):
    path = "/routines/{id:str}/versions"
    tags = ("Routines",)

    @post(summary="Add a version: from a task, a file, or an older version")
    async def add_version(self, tasks: Tasks, caller: Caller, id: NameOrId, data: NewVersion) -> VersionView:
        routine = await record_at(tasks.database, caller, ROUTINES, id, "operator")
        number = await _add_version(tasks, caller, routine, data)
        return view_version(*await _version_at(tasks, caller, routine.id, number))

    @get(summary="List a routine's versions, newest first")
    async def list_versions(
        self, tasks: Tasks, caller: Caller, id: NameOrId, limit: Limit = 100, cursor: Cursor = None
    ) -> Page[VersionSummary]:
        routine = await record_at(tasks.database, caller, ROUTINES, id)
        before = position(cursor) or routine.latest + 1
        found = await library.summaries(tasks.database, routine.id, before, min(limit, MAX_PAGE))
        return Page(found, str(found[-1].number) if found and found[-1].number > 1 else None)

    @get("/{number:int}", summary="Get a version, with its steps in words")
    async def get_version(self, tasks: Tasks, caller: Caller, id: NameOrId, number: Number) -> VersionView:
        return view_version(*await _version_at(tasks, caller, id, number))

    @get("/{number:int}/file", media_type=_YAML, summary="Download a version as its file")
    async def get_version_file(
        self, tasks: Tasks, caller: Caller, id: NameOrId, number: Number
    ) -> Response[bytes]:
        routine, version = await _version_at(tasks, caller, id, number)
        if version.source:
            text = (await tasks.blobs.get(version.source)).decode()
        else:
            pictures = await library.pictures_of(tasks.blobs, version.pictures)
            text = await asyncio.to_thread(write_routine, version.script, pictures)
        mask = await vault.mask_in(tasks.database, routine.workspace)  # One may have been set since.
        content = await asyncio.to_thread(mask.data, text.encode())
        return Response(content, media_type=_YAML, headers=as_attachment(f"{routine.name}.yaml"))

    @get("/{number:int}/pictures/{name:str}", media_type=_PNG, summary="Get one of a version's pictures")
    async def get_version_picture(
        self, tasks: Tasks, caller: Caller, id: NameOrId, number: Number, name: str
    ) -> Response[bytes]:
        for picture in (await _version_at(tasks, caller, id, number))[1].pictures:
            if picture.name == name:
                return Response(await tasks.blobs.get(picture.blob), media_type=_PNG)
        raise NotFoundException(f"Version {number} has no picture named {name}. Its steps name those it has.")


@get("/tasks/{id:str}/routine", tags=["Routines"], summary="Propose a routine for a task; nothing is saved")
async def propose_routine(tasks: Tasks, id: TaskId) -> ProposalView:
    draft = await drafts.from_task(tasks, await existing(tasks, id), None)
    return ProposalView(view_script(draft.script, draft.remarks), dict(draft.pictures))


ROUTINE_ROUTES = (RoutineRoutes, VersionRoutes, propose_routine)


async def _add_version(tasks: Tasks, caller: Caller, routine: Routine, new: NewVersion) -> int:
    draft = await drafts.draft_of(tasks, caller, routine, new)
    async with tasks.database.locked(records.USING) as database:
        await open_workspace(database, caller, routine.workspace, "operator")
        return await library.add_version(
            database, routine, draft, caller.actor, new_cause(), only_after=new.based_on
        )


async def _append(database: Database, caller: Caller, routine: Routine, event: RoutineEvent) -> Routine:
    def decide(now: Routine) -> list[RoutineEvent]:
        if now.deleted:
            raise Forbidden("The routine has been deleted.")
        return [event]

    return await records.change(database, ROUTINES, routine.id, decide, caller.actor, new_cause())


async def _version_at(tasks: Tasks, caller: Caller, name_or_id: str, number: int) -> tuple[Routine, Version]:
    routine = await record_at(tasks.database, caller, ROUTINES, name_or_id)
    try:
        return routine, await library.load_version(tasks.database, routine, number)
    except library.NoSuchVersion as error:
        raise NotFoundException(str(error)) from None
