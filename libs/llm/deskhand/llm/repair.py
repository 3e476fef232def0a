"""Mends a sloppy call whose meaning is plain. Anything else is left to be answered with an error."""

import ast
import json
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from deskhand.llm.blocks import Block
from deskhand.llm.chat_request import UNREADABLE
from deskhand.llm.functions import COMPUTER_ACTIONS
from deskhand.llm.older_tools import as_tool_name
from deskhand.llm.streamed import parse_input
from deskhand.runtime.text import shorten
from deskhand.tools.catalog import COMPUTER

_MOST_LITERAL_CHARS = 100_000
_FENCE = re.compile(r"\A```[a-z]*\s|```\Z")
_NUMBER = re.compile(r"-?\d{1,9}(?:\.\d{1,20})?")
_NAMES = {
    "click": "left_click",
    "drag": "left_click_drag",
    "keypress": "key",
    "take_screenshot": "screenshot",
}
# Other words for an argument. They count only where the function has the argument and lacks the word.
_ARGUMENTS = {
    "coordinates": "coordinate",
    "point_2d": "coordinate",
    "end_coordinate": "coordinate",
    "key": "text",
    "keys": "text",
    "direction": "scroll_direction",
    "amount": "scroll_amount",
    "seconds": "duration",
    "time": "duration",
    "cmd": "command",
}


def repaired(name: str, source: str, functions: Mapping[str, Block]) -> Block:
    """The name, input and toolset of a `tool_use` block."""
    arguments = loose_json(source) if source.strip() not in ("", "null") else {}
    if isinstance(arguments, str):  # Encoded twice.
        arguments = loose_json(arguments)
    name = _known(name, functions)
    if not isinstance(arguments, dict):
        arguments = {UNREADABLE: shorten(source, 400)}
    elif name in (COMPUTER, "computer_use") and "screenshot" in functions:
        name = _known(str(arguments.pop("action", name)), functions)
    if name not in functions:
        return {"name": as_tool_name(name), "input": arguments}
    call = {"name": name, "input": _fitted(name, arguments, functions[name]["parameters"]["properties"])}
    return call | {"toolset_name": COMPUTER} if name in COMPUTER_ACTIONS else call


def loose_json(source: str) -> Any:
    """JSON, also fenced or in Python's spelling; else None. What is cut short is never completed."""
    source = _FENCE.sub("", source.strip()).strip()
    with suppress(ValueError):
        return parse_input(source)
    if source.startswith(("{", "[")) and len(source) <= _MOST_LITERAL_CHARS:
        failures = suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError)
        with failures, warnings.catch_warnings(action="ignore"):
            return parse_input(json.dumps(ast.literal_eval(source)))
    return None


def _known(name: str, functions: Mapping[str, Block]) -> str:
    bare = re.split(r"[.:/]", name.partition("<|")[0].strip())[-1].lower().replace("-", "_")
    return next((each for each in (name, bare, _NAMES.get(bare)) if each and each in functions), name)


def _fitted(name: str, arguments: dict[str, Any], properties: Mapping[str, Block]) -> dict[str, Any]:
    if arguments.get("action") == name and "action" not in properties:
        del arguments["action"]
    if "coordinate" in properties and "coordinate" not in arguments and {"x", "y"} <= arguments.keys():
        arguments["coordinate"] = [arguments.pop("x"), arguments.pop("y")]
    for word, meant in _ARGUMENTS.items():
        if word in arguments and word not in properties and meant in properties and meant not in arguments:
            arguments[meant] = arguments.pop(word)
    keys = arguments.get("text")
    if name in ("key", "hold_key") and isinstance(keys, list) and all(isinstance(key, str) for key in keys):
        arguments["text"] = "+".join(keys)
    return {word: _typed(value, properties.get(word, {})) for word, value in arguments.items()}


def _typed(value: Any, schema: Block) -> Any:
    match schema.get("type"), value:
        case "array", str() if re.fullmatch(r"[-\d\s.,()\[\]]+", value):
            return _typed(_NUMBER.findall(value), schema)
        case "array", {"x": x, "y": y}:
            return _typed([x, y], schema)
        case "array", list():
            return [_typed(item, schema.get("items", {})) for item in value]
        case "integer" | "number", str() if _NUMBER.fullmatch(value.strip()):
            return _typed(float(value) if "." in value else int(value), schema)
        case "integer", float() if not 0 < value < 1:  # Perhaps a share of the screen, which is not guessed.
            return round(value)
        case "boolean", str() if value.lower() in ("true", "false"):
            return value.lower() == "true"
        case "string", int() if not isinstance(value, bool):
            return str(value)
        case "string", str() if value.strip().lower() in schema.get("enum", ()):
            return value.strip().lower()
        case _:
            return value
