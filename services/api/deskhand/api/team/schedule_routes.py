"""Schedules."""

import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from typing import Annotated

from litestar import Controller, delete, get, patch, post
from litestar.params import Parameter

from deskhand.api.guard import UNGUARDED
from deskhand.api.lookup import MAX_PAGE, Cursor, Limit, new_cause, page_of, position
from deskhand.api.team.lookup import InWorkspace, NameOrId, open_workspace, reach_within, record_at
from deskhand.api.team.schedule_bodies import NewSchedule, ScheduleChange, as_if_new, setting_of
from deskhand.api.team.schedule_views import view_cron, view_runs, view_schedules
from deskhand.events.team.rights import Caller
from deskhand.events.team.schedule_views import CronView, RunView, ScheduleView
from deskhand.events.team.schedules import (
    SCHEDULES,
    Schedule,
    ScheduleDeleted,
    ScheduleEvent,
    SchedulePaused,
    ScheduleResumed,
)
from deskhand.events.views import Page
from deskhand.routines.firing import brief_for, first_due, run_by_hand
from deskhand.runtime.settings import Settings
from deskhand.store import records, schedules
from deskhand.store.database import Database
from deskhand.worker.tasks import Tasks


class ScheduleRoutes(Controller):
    path = "/schedules"
    tags = ("Schedules",)

    @post(summary="Create a schedule")
    async def create_schedule(
        self, tasks: Tasks, caller: Caller, settings: Settings, data: NewSchedule
    ) -> ScheduleView:
        async with schedules.held(tasks.database, str(uuid.uuid4())) as (database, schedule):
            event = await setting_of(tasks, database, settings, caller, schedule, data, datetime.now(UTC))
            return await _change(database, caller, schedule, event)

    @get(summary="List schedules, by name")
    async def list_schedules(
        self,
        tasks: Tasks,
        caller: Caller,
        workspace: InWorkspace = None,
        limit: Limit = 100,
        cursor: Cursor = None,
    ) -> Page[ScheduleView]:
        reach = await reach_within(tasks.database, caller, workspace)
        page = page_of(await records.all_of(tasks.database, SCHEDULES, reach), limit, cursor)
        return Page(await view_schedules(tasks.database, caller, page.items, datetime.now(UTC)), page.next)

    @get("/{id:str}", summary="Get a schedule")
    async def get_schedule(self, tasks: Tasks, caller: Caller, id: NameOrId) -> ScheduleView:
        return await _view(tasks.database, caller, await record_at(tasks.database, caller, SCHEDULES, id))

    @patch("/{id:str}", summary="Change a schedule; from then on it runs with your rights")
    async def change_schedule(
        self, tasks: Tasks, caller: Caller, settings: Settings, id: NameOrId, data: ScheduleChange
    ) -> ScheduleView:
        async with _held_open(tasks, caller, id) as (database, schedule):
            new = as_if_new(schedule, data)
            event = await setting_of(tasks, database, settings, caller, schedule, new, datetime.now(UTC))
            return await _change(database, caller, schedule, event)

    @delete("/{id:str}", summary="Delete a schedule; the tasks that it started stay")
    async def delete_schedule(self, tasks: Tasks, caller: Caller, id: NameOrId) -> None:
        found = await record_at(tasks.database, caller, SCHEDULES, id, "operator")
        async with schedules.held(tasks.database, found.id) as (database, schedule):
            await schedules.append(database, schedule, caller.actor, new_cause(), ScheduleDeleted())

    @post("/{id:str}/pause", status_code=200, summary="Pause a schedule")
    async def pause_schedule(self, tasks: Tasks, caller: Caller, id: NameOrId) -> ScheduleView:
        async with _held_open(tasks, caller, id) as (database, schedule):
            return await _change(database, caller, schedule, SchedulePaused())

    @post("/{id:str}/resume", status_code=200, summary="Resume a schedule from now on, with your rights")
    async def resume_schedule(
        self, tasks: Tasks, caller: Caller, settings: Settings, id: NameOrId
    ) -> ScheduleView:
        async with _held_open(tasks, caller, id) as (database, schedule):
            if not schedule.paused:
                return await _view(database, caller, schedule)
            await brief_for(database, settings, schedule, caller)
            next_at = first_due(schedule, schedule.timing, datetime.now(UTC))
            return await _change(database, caller, schedule, ScheduleResumed(caller.actor, next_at))

    @post("/{id:str}/run", status_code=200, summary="Run a schedule now, with your rights")
    async def run_schedule(self, tasks: Tasks, caller: Caller, settings: Settings, id: NameOrId) -> RunView:
        async with _held_open(tasks, caller, id) as (database, schedule):
            run = await run_by_hand(tasks, database, settings, schedule, caller, datetime.now(UTC))
            return (await view_runs(database, caller, [run]))[0]

    @get("/{id:str}/runs", summary="List a schedule's runs, newest first")
    async def list_runs(
        self, tasks: Tasks, caller: Caller, id: NameOrId, limit: Limit = 50, cursor: Cursor = None
    ) -> Page[RunView]:
        schedule, limit = await record_at(tasks.database, caller, SCHEDULES, id), min(limit, MAX_PAGE)
        before = position(cursor) or schedule.version + 1
        found = await schedules.runs(tasks.database, schedule.id, before, limit + 1)
        runs = await view_runs(tasks.database, caller, [run for _, run in found[:limit]])
        return Page(runs, str(found[limit - 1][0]) if len(found) > limit else None)


class CronRoutes(Controller):
    path = "/cron"
    tags = ("Schedules",)

    @get(summary="Read a cron line in words, with its next times; nothing is saved", opt=UNGUARDED)
    async def preview_cron(
        self, cron: Annotated[str, Parameter(description="Such as 0 9 * * mon-fri.")], timezone: str = "UTC"
    ) -> CronView:
        return view_cron(cron, timezone, datetime.now(UTC))


@asynccontextmanager
async def _held_open(
    tasks: Tasks, caller: Caller, name_or_id: str
) -> AsyncIterator[tuple[Database, Schedule]]:
    found = await record_at(tasks.database, caller, SCHEDULES, name_or_id, "operator")
    async with schedules.held(tasks.database, found.id) as (database, schedule):
        await record_at(database, caller, SCHEDULES, found.id)  # It may have been deleted meanwhile.
        await open_workspace(database, caller, schedule.workspace, "operator")
        yield database, schedule


async def _change(
    database: Database, caller: Caller, schedule: Schedule, event: ScheduleEvent
) -> ScheduleView:
    changed = await schedules.append(database, schedule, caller.actor, new_cause(), event)
    return await _view(database, caller, changed)


async def _view(database: Database, caller: Caller, schedule: Schedule) -> ScheduleView:
    return (await view_schedules(database, caller, [schedule], datetime.now(UTC)))[0]
