"""Bots."""

import uuid

from litestar import Controller, delete, get, patch, post

from deskhand.api.lookup import MAX_PAGE, Cursor, Limit, new_cause, page_of
from deskhand.api.team.bot_bodies import BotChange, NewBot, setup_after
from deskhand.api.team.lookup import (
    InWorkspace,
    NameOrId,
    checked_name,
    open_workspace,
    reach_within,
    record_at,
)
from deskhand.events.team.bots import (
    BOTS,
    Bot,
    BotChanged,
    BotCreated,
    BotDeleted,
    BotEvent,
    Setup,
    decide_bot,
)
from deskhand.events.team.records import EVERY
from deskhand.events.team.rights import Caller
from deskhand.events.team.views import BotView, Workload
from deskhand.events.values import DEFAULT
from deskhand.events.views import Page
from deskhand.store import records, users, workloads
from deskhand.store.database import Database
from deskhand.worker.tasks import Tasks


class BotRoutes(Controller):
    path = "/bots"
    tags = ("Bots",)

    @post(summary="Create a bot")
    async def create_bot(self, tasks: Tasks, caller: Caller, data: NewBot) -> BotView:
        async with tasks.database.locked(records.USING) as database:
            workspace = await open_workspace(database, caller, data.workspace, "admin")
            setup = await setup_after(database, caller, Setup(), workspace, data)
            created = BotCreated(checked_name(data.name), workspace.id, setup)
            return _view(await _change(database, caller, str(uuid.uuid4()), created, []), {})

    @get(summary="List bots, in the sidebar's order")
    async def list_bots(
        self,
        tasks: Tasks,
        caller: Caller,
        workspace: InWorkspace = None,
        limit: Limit = MAX_PAGE,
        cursor: Cursor = None,
    ) -> Page[BotView]:
        bots = await records.all_of(
            tasks.database, BOTS, await reach_within(tasks.database, caller, workspace)
        )
        loads = await workloads.of_bots(tasks.database, caller.reach())
        return page_of(
            [_view(bot, loads) for bot in sorted(bots, key=lambda bot: bot.position)], limit, cursor
        )

    @get("/{id:str}", summary="Get a bot")
    async def get_bot(self, tasks: Tasks, caller: Caller, id: NameOrId) -> BotView:
        bot = await record_at(tasks.database, caller, BOTS, id)
        return _view(bot, await workloads.of_bots(tasks.database, caller.reach()))

    @patch("/{id:str}", summary="Change or move a bot; tasks that it already has go on as they were")
    async def change_bot(self, tasks: Tasks, caller: Caller, id: NameOrId, data: BotChange) -> BotView:
        async with tasks.database.locked(records.REMOVING) as database:
            bot = await _to_change(database, caller, id)
            workspace = await open_workspace(database, caller, data.workspace or bot.workspace, "admin")
            setup = await setup_after(database, caller, bot.setup, workspace, data)
            changed = BotChanged(
                None if data.name is None else checked_name(data.name, bot.name),
                workspace.id if workspace.id != bot.workspace else None,
                setup if setup != bot.setup else None,
                data.position,
            )
            bot = await _change(
                database, caller, bot.id, changed, await users.of_record(database, caller, bot.id)
            )
        return _view(bot, await workloads.of_bots(tasks.database, caller.reach()))

    @delete("/{id:str}", summary="Delete a bot that nothing uses")
    async def delete_bot(self, tasks: Tasks, caller: Caller, id: NameOrId) -> None:
        async with tasks.database.locked(records.REMOVING) as database:
            bot = await _to_change(database, caller, id)
            await _change(
                database, caller, bot.id, BotDeleted(), await users.of_bot(database, caller, bot.id)
            )


async def _to_change(database: Database, caller: Caller, name_or_id: str) -> Bot:
    bot = await record_at(database, caller, BOTS, name_or_id, "admin")
    if bot.id == DEFAULT:
        caller.require("admin", EVERY)  # It works in every workspace.
    return bot


async def _change(
    database: Database, caller: Caller, bot_id: str, event: BotEvent, in_the_way: list[str]
) -> Bot:
    return await records.change(
        database, BOTS, bot_id, lambda bot: decide_bot(bot, event, in_the_way), caller.actor, new_cause()
    )


def _view(bot: Bot, loads: dict[str, Workload]) -> BotView:
    setup, load, is_default = bot.setup, loads.get(bot.id, Workload()), bot.id == DEFAULT
    return BotView(
        id=bot.id,
        name=bot.name,
        workspace=bot.workspace,
        description=setup.description,
        prompt=setup.prompt,
        models=setup.models,
        tools=setup.tools,
        rules=setup.rules,
        computers=setup.computers,
        throwaway=setup.throwaway,
        servers=setup.servers,
        coordinator=setup.coordinator,
        state="needs_person"
        if load.needs_person
        else "working"
        if load.running
        else "queued"
        if load.queued
        else "idle",
        workload=load,
        position=bot.position,
        version=bot.version,
        created_at=None if is_default else bot.created_at,
        created_by=None if is_default else bot.created_by,
    )
