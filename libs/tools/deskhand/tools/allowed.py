"""Which tools a task's bot may call."""

from typing import Any

from deskhand.events.task import Task
from deskhand.tools.catalog import ASK_FOR_HELP, COMPUTER, REQUEST_APPROVAL, screen_actions, tool_definitions
from deskhand.tools.names import is_named, is_python
from deskhand.tools.teamwork import TEAM_TOOLS, SearchComputers, definition_of


def is_allowed(task: Task, name: str, toolset: str | None = None) -> bool:
    """A bot can always turn to a person."""
    bot = task.brief.bot
    if name in TEAM_TOOLS and not toolset:
        is_offered = bot and (bot.computers if TEAM_TOOLS[name] is SearchComputers else bot.coordinator)
        if not is_offered:
            return False
    if is_python(name):  # They have the executor's rights, so no wide pattern gives them by the way.
        return any(is_python(each) and is_named(each, name) for each in (bot.tools if bot else ()))
    if bot is None or name in (ASK_FOR_HELP, REQUEST_APPROVAL):
        return True
    return any(is_named(pattern, name, toolset) for pattern in bot.tools)


def names_python_tools(task: Task) -> bool:
    return task.brief.bot is not None and any(map(is_python, task.brief.bot.tools))


def has_outside_tools(task: Task) -> bool:
    return bool(task.brief.bot and task.brief.bot.servers) or names_python_tools(task)


def may_use_screen(task: Task) -> bool:
    return any(is_allowed(task, action, COMPUTER) for action in screen_actions())


def definitions_for(task: Task) -> list[dict[str, Any]]:
    """Of the built-in tools."""
    usual = tool_definitions(task.lease.abilities if task.lease else None)
    return [
        _with_computers(task, each) if each.get("name") == ASK_FOR_HELP else each
        for each in (*usual, *map(definition_of, TEAM_TOOLS))
        if (is_allowed(task, each["name"]) if "name" in each else may_use_screen(task))
    ]


def _with_computers(task: Task, definition: dict[str, Any]) -> dict[str, Any]:
    if not (task.brief.bot and task.brief.bot.computers):
        return definition
    computer = {
        "type": "string",
        "enum": [each.name for each in task.brief.bot.computers],
        "description": "Where you need them, if not on this task's own computer.",
    }
    schema = definition["input_schema"]
    return definition | {
        "input_schema": schema | {"properties": schema["properties"] | {"computer": computer}}
    }
