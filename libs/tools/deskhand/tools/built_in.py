"""The built-in tools, as a person who sets up a bot chooses among them."""

from typing import get_args

from deskhand.events.team.servers import ToolView
from deskhand.events.values import Ability
from deskhand.tools.catalog import ASK_FOR_HELP, COMPUTER, REQUEST_APPROVAL, tool_definitions
from deskhand.tools.teamwork import TEAM_TOOLS, definition_of

_KNOWN_TO_MODELS = {
    COMPUTER: "See the screen, and use the keyboard and pointer.",
    "bash": "Run commands in a shell.",
    "str_replace_based_edit_tool": "View, create and edit files.",
}


def built_in_tools() -> list[ToolView]:
    """Without the two that every bot has."""
    definitions = (*tool_definitions(get_args(Ability)), *map(definition_of, TEAM_TOOLS))
    described = {each.get("name", COMPUTER): each.get("description") for each in definitions}
    return [
        ToolView(name, description or _KNOWN_TO_MODELS[name], "built_in")
        for name, description in described.items()
        if name not in (ASK_FOR_HELP, REQUEST_APPROVAL)
    ]
