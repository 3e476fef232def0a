"""Anthropic's built-in tools, spelled out as plain functions for models that were not taught them."""

from collections.abc import Sequence
from typing import Any, Final

from deskhand.llm.blocks import Block

TOOLSET: Final = "computer_toolset_20260801"


def _function(name: str, description: str, *required: str, **properties: Any) -> Block:
    parameters = {"type": "object", "properties": properties}
    parameters |= {"required": list(required)} if required else {}
    return {"name": name, "description": description, "parameters": parameters}


def _value(kind: str, description: str) -> Block:
    return {"type": kind, "description": description}


def _integers(count: int, description: str) -> Block:
    return _value("array", description) | {"items": {"type": "integer"}, "minItems": count, "maxItems": count}


def _choice(*options: str) -> Block:
    return {"type": "string", "enum": list(options)}


_POINT = _integers(2, "[x, y]")
_HERE = _integers(2, "[x, y]; default: where the pointer is")
_HELD = _value("string", "Keys to hold, such as ctrl+shift")
_SECONDS = _value("number", "Seconds, up to 300")
_CLICKS = {
    "left_click": "Click.",
    "right_click": "Click the right button.",
    "middle_click": "Click the middle button.",
    "double_click": "Click twice.",
    "triple_click": "Click three times, which selects a line.",
}
_COMPUTER = [
    _function("screenshot", "See the screen."),
    *(_function(name, told, coordinate=_HERE, text=_HELD) for name, told in _CLICKS.items()),
    _function(
        "left_click_drag",
        "Press at start_coordinate, and let go at coordinate.",
        "start_coordinate",
        "coordinate",
        start_coordinate=_POINT,
        coordinate=_POINT,
        text=_HELD,
    ),
    _function("mouse_move", "Move the pointer.", "coordinate", coordinate=_POINT),
    _function("left_mouse_down", "Press the left button and hold it."),
    _function("left_mouse_up", "Let go of the left button."),
    _function("cursor_position", "Get the pointer's place."),
    _function(
        "scroll",
        "Turn the wheel.",
        "scroll_direction",
        "scroll_amount",
        scroll_direction=_choice("up", "down", "left", "right"),
        scroll_amount=_value("integer", "Notches"),
        coordinate=_HERE,
        text=_HELD,
    ),
    _function("type", "Type where the focus is.", "text", text=_value("string", "A newline presses Enter")),
    _function(
        "key",
        "Press a key or a chord.",
        "text",
        text=_value("string", "Such as Return, Tab, Page_Down or ctrl+s"),
        repeat=_value("integer", "1 to 100"),
    ),
    _function("hold_key", "Hold keys down for a time.", "text", "duration", text=_HELD, duration=_SECONDS),
    _function("wait", "Let time pass.", "duration", duration=_SECONDS),
    _function(
        "zoom",
        "See a part of the screen enlarged. Coordinates still refer to the whole screenshot.",
        "region",
        region=_integers(4, "[left, top, right, bottom]"),
    ),
]
_BASH = _function(
    "bash",
    "Run a command in a bash shell that lasts between calls, and get its output.",
    command=_value("string", "Needed unless restart is true"),
    restart=_value("boolean", "Start a new shell instead"),
)
_EDITOR = _function(
    "str_replace_based_edit_tool",
    "View a file or folder, or create or edit a text file.",
    "command",
    "path",
    command=_choice("view", "create", "str_replace", "insert"),
    path=_value("string", "The file or folder"),
    view_range=_integers(2, "For view: the first and last line, from 1; -1 is the end"),
    file_text=_value("string", "For create: the whole text"),
    old_str=_value("string", "For str_replace: text that occurs exactly once"),
    new_str=_value("string", "For str_replace: what takes its place"),
    insert_line=_value("integer", "For insert: the line after which it goes; 0 is the top"),
    insert_text=_value("string", "For insert: the text"),
)
_BUILT_IN = {TOOLSET: _COMPUTER, "bash_20250124": [_BASH], "text_editor_20250728": [_EDITOR]}

COMPUTER_ACTIONS = frozenset(function["name"] for function in _COMPUTER)


def functions_of(tools: Sequence[Block]) -> list[Block]:
    functions = []
    for tool in tools:
        if "input_schema" in tool:
            functions.append(
                {"name": tool["name"], "description": tool["description"], "parameters": tool["input_schema"]}
            )
        else:
            functions += _BUILT_IN[tool["type"]]
    return functions


def has_screen(tools: Sequence[Block]) -> bool:
    return any(tool.get("type") == TOOLSET for tool in tools)
