"""Which outside tools there are: for a conversation that opens, and for whoever asks over the bus."""

import asyncio
import secrets
from typing import Any, TypeVar, cast

from msgspec import Struct
from msgspec.structs import replace

from deskhand.bus.tool_lists import Inquiry, ToolList
from deskhand.events.task import Task
from deskhand.events.team.records import EVERY
from deskhand.events.team.servers import SERVERS, Server
from deskhand.executor.outside.sessions import SESSIONS, Key
from deskhand.executor.outside.sources import servers_of
from deskhand.llm.briefing import quoted, section
from deskhand.runtime.errors import SetupError
from deskhand.runtime.masking import Mask
from deskhand.runtime.text import shorten
from deskhand.store import records, vault
from deskhand.store.database import Database
from deskhand.tools.allowed import has_outside_tools, is_allowed, names_python_tools
from deskhand.tools.names import PYTHON, outside_name
from deskhand.tools.outside.offer import definitions_of, view_of
from deskhand.tools.outside.python_tools import installed, python_server
from deskhand.tools.outside.values import Listed, Unusable, told_as
from deskhand.worker.tasks import Tasks

T = TypeVar("T")

_OUT_OF_REACH = (
    "Some of this bot's servers do not serve this workspace or are deleted, so their tools are missing."
)
_ADVICE = "If the task needs what is missing, say so plainly."


class Offer(Struct, frozen=True):
    definitions: list[dict[str, Any]] = []
    note: str = ""  # What is missing, for the model.


async def offer_for(database: Database, task: Task, room: int) -> Offer:
    """`room` is in characters."""
    if not has_outside_tools(task):
        return Offer()
    tools, problems = await _tools_for(database, task)
    definitions, left_out = await asyncio.to_thread(definitions_of, tools, room)
    if left_out:
        problems.append(f"There is no room for {len(left_out)} more tools: {', '.join(left_out[:20])}.")
    return Offer(definitions, section("missing_tools", quoted("\n".join(problems and [*problems, _ADVICE]))))


async def answer(tasks: Tasks, inquiry: Inquiry) -> ToolList:
    database = tasks.database
    try:
        match inquiry.of:
            case "task":
                tools, problems = await _tools_for(database, await tasks.load(inquiry.id))
                views = tuple(view_of(server, tool) for server, its in tools.items() for tool in its)
                return ToolList(views[:1000], "\n".join(problems) or None)
            case "server":
                return await _check(database, await records.get(database, SERVERS, inquiry.id))
            case "python":
                return await _python_tools(database)
    except SetupError as error:
        return ToolList(problem=str(error))


async def _tools_for(database: Database, task: Task) -> tuple[dict[str, list[Listed]], list[str]]:
    """By server, and a sentence for each thing that is missing."""
    assert task.brief.bot is not None, "Only a bot has outside tools."
    servers, mask = await servers_of(database, task), await vault.mask_in(database, task.workspace)
    found = await asyncio.gather(*(_list(database, Key(each.id, task.id), each, mask) for each in servers))
    tools: dict[str, list[Listed]] = {}
    problems = [_OUT_OF_REACH] if set(task.brief.bot.servers) - {each.id for each in servers} else []
    for server, listed in zip(servers, found, strict=True):
        if isinstance(listed, Unusable):
            problems.append(f"{told_as(server)} cannot be used, so its tools are missing: {listed}.")
            continue
        named = [(outside_name(server.name, tool.name), tool) for tool in listed]
        problems += [f"{name} is missing. {tool.problem}" for name, tool in named if tool.problem]
        tools[server.name] = [tool for name, tool in named if is_allowed(task, name) and not tool.problem]
    if all(each.id != PYTHON for each in servers) and names_python_tools(task):
        problems.append("This bot names Python tools, and none of them is installed.")
    return tools, [shorten(problem, 500) for problem in problems[:50]]


async def _check(database: Database, server: Server) -> ToolList:
    key = Key(server.id, inquiry=secrets.token_hex(8))
    listed = await _list(database, key, server, await vault.mask_in(database, server.workspace))
    SESSIONS.close(key)
    if isinstance(listed, Unusable):
        return ToolList(problem=f"{told_as(server)} cannot be used: {listed}.\n{listed.detail}".strip())
    return ToolList(tuple(view_of(server.name, tool) for tool in listed))


async def _python_tools(database: Database) -> ToolList:
    if not (names := await asyncio.to_thread(installed)):
        return ToolList()
    listed = await _list(
        database, Key(PYTHON), python_server(names, 60), await vault.mask_in(database, EVERY)
    )
    if isinstance(listed, Unusable):
        listed = [
            Listed(name, "", {}, f"It cannot be used: {listed}. Run `deskhand doctor`.") for name in names
        ]
    return ToolList(tuple(view_of(PYTHON, tool) for tool in listed))


async def _list(database: Database, key: Key, server: Server, mask: Mask) -> list[Listed] | Unusable:
    """Masked before anything is cut short, which could leave half of a secret."""
    try:
        _, tools = await SESSIONS.reach(database, key, server)
    except Unusable as error:
        return Unusable(shorten(mask.text(str(error)), 400), shorten(mask.text(error.detail), 2000))
    return [
        replace(
            tool,
            description=mask.text(tool.description),
            schema=_masked(tool.schema, mask) if mask else tool.schema,
            problem=mask.text(tool.problem) if tool.problem and server.id == PYTHON else None,
        )
        for tool in tools
    ]


def _masked(value: T, mask: Mask) -> T:
    if isinstance(value, dict):
        return cast(T, {key: _masked(item, mask) for key, item in value.items()})
    if isinstance(value, list):
        return cast(T, [_masked(item, mask) for item in value])
    return cast(T, mask.text(value)) if isinstance(value, str) else value
