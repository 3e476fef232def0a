"""The servers that a task may use, as they stand now."""

import asyncio

from deskhand.events.task import Task
from deskhand.events.team.records import EVERY
from deskhand.events.team.servers import SERVERS, Server
from deskhand.runtime.settings import load_settings
from deskhand.store import records
from deskhand.store.database import Database
from deskhand.tools.allowed import is_allowed, names_python_tools
from deskhand.tools.names import PYTHON, outside_name
from deskhand.tools.outside.python_tools import installed, python_server


async def servers_of(database: Database, task: Task) -> list[Server]:
    """A server serves only its own workspace, wherever the bot or the task has gone."""
    ids = task.brief.bot.servers if task.brief.bot else ()
    found = [await records.get(database, SERVERS, each) for each in ids]
    servers = [each for each in found if not each.deleted and each.workspace in (task.workspace, EVERY)]
    if names_python_tools(task):
        names = [
            each
            for each in await asyncio.to_thread(installed)
            if is_allowed(task, outside_name(PYTHON, each))
        ]
        servers += [python_server(names, load_settings().python_tool_timeout_s)] if names else []
    return servers
