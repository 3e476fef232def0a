"""The sixteen actions as they are asked for. A docstring here is its MCP tool's description."""

import re
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from deskhand.bytebot.errors import Refusal
from deskhand.runtime.text import shorten

WIDTH, HEIGHT = 1280, 960

Button = Literal["left", "right", "middle"]
Press = Literal["down", "up"]
Keys = Annotated[list[str], Meta(max_length=1000, description="Names such as Control, A, Enter or F5.")]
Text = Annotated[str, Meta(max_length=100_000)]
Delay = Annotated[float, Meta(ge=0, le=300_000, description="In milliseconds.")]
FilePath = Annotated[str, Meta(min_length=1, max_length=4096, description="From /home/user/Desktop.")]


class Point(Struct, frozen=True):
    x: Annotated[float, Meta(ge=0, le=WIDTH - 1)]
    y: Annotated[float, Meta(ge=0, le=HEIGHT - 1)]


Path = Annotated[list[Point], Meta(min_length=1, max_length=5000)]


class _Request(Struct, frozen=True, rename="camel", tag_field="action"):
    pass


class MoveMouse(_Request, frozen=True, tag="move_mouse"):
    """Move the pointer to a point."""

    coordinates: Point


class TraceMouse(_Request, frozen=True, tag="trace_mouse"):
    """Move the pointer along a path."""

    path: Path
    hold_keys: Keys = []


class ClickMouse(_Request, frozen=True, tag="click_mouse"):
    """Click at a point, or where the pointer is."""

    coordinates: Point | None = None
    button: Button = "left"
    click_count: Annotated[int, Meta(ge=1, le=1000)] = 1
    hold_keys: Keys = []


class PressMouse(_Request, frozen=True, tag="press_mouse"):
    """Push a button down and keep it so, or let it up."""

    press: Press
    coordinates: Point | None = None
    button: Button = "left"


class DragMouse(_Request, frozen=True, tag="drag_mouse"):
    """Move along a path with a button down."""

    path: Path
    button: Button = "left"
    hold_keys: Keys = []


class Scroll(_Request, frozen=True, tag="scroll"):
    """Turn the wheel at a point, or where the pointer is."""

    direction: Literal["up", "down", "left", "right"]
    coordinates: Point | None = None
    scroll_count: Annotated[int, Meta(ge=1, le=1000)] = 1
    hold_keys: Keys = []


class TypeKeys(_Request, frozen=True, tag="type_keys"):
    """Press a chord, such as Control and C; or keys in turn, if one before the last is no modifier."""

    keys: Annotated[Keys, Meta(min_length=1)]
    delay: Delay = 100


class PressKeys(_Request, frozen=True, tag="press_keys"):
    """Push keys down and keep them so, or let them up."""

    keys: Annotated[Keys, Meta(min_length=1)]
    press: Press


class TypeText(_Request, frozen=True, tag="type_text"):
    """Type text, key by key."""

    text: Text
    delay: Delay = 0


class PasteText(_Request, frozen=True, tag="paste_text"):
    """Put text in the clipboard and paste it."""

    text: Text


class Wait(_Request, frozen=True, tag="wait"):
    """Wait for a number of milliseconds."""

    duration: Annotated[float, Meta(ge=0, le=3_600_000)] = 500


class Screenshot(_Request, frozen=True, tag="screenshot"):
    """Take a picture of the screen. Coordinates are its pixels."""


class CursorPosition(_Request, frozen=True, tag="cursor_position"):
    """Tell where the pointer is."""


class Application(_Request, frozen=True, tag="application"):
    """Start a program or bring it to the front, maximised. `firefox` is the browser."""

    application: Literal["firefox", "1password", "thunderbird", "vscode", "terminal", "directory", "desktop"]


class WriteFile(_Request, frozen=True, tag="write_file"):
    """Write a file from base64, and make the folders that it needs."""

    path: FilePath
    data: str


class ReadFile(_Request, frozen=True, tag="read_file"):
    """Read a file."""

    path: FilePath


Pointing = MoveMouse | TraceMouse | ClickMouse | PressMouse | DragMouse | Scroll
Typing = TypeKeys | PressKeys | TypeText | PasteText
Request = Pointing | Typing | Wait | Screenshot | CursorPosition | Application | WriteFile | ReadFile
KINDS: dict[str, type[Request]] = {kind.__struct_config__.tag: kind for kind in get_args(Request)}


def request_in(given: dict[str, Any]) -> Request:
    """Raises `Refusal`."""
    if not (action := given.get("action")):
        raise Refusal(400, "Missing action field")
    if not isinstance(action, str) or action not in KINDS:
        raise Refusal(400, f"Unknown action: {shorten(str(action), 200)}")
    fields = _as_in_the_code({name: value for name, value in given.items() if value is not None})
    try:
        return msgspec.convert(fields, KINDS[fields["action"]], strict=False)
    except msgspec.ValidationError as error:
        raise Refusal(400, [_fault(fields, str(error))]) from None


def _as_in_the_code(fields: dict[str, Any]) -> dict[str, Any]:
    """Bytebot's documentation spells some requests in ways that its code never took."""
    match fields.get("coordinates", fields.get("coordinate")):
        case [x, y]:
            fields["coordinates"] = {"x": x, "y": y}
        case other if other is not None:
            fields["coordinates"] = other
    for name in ("keys", "holdKeys", "modifiers"):  # A form cannot tell one item from a list of one.
        if isinstance(fields.get(name), str):
            fields[name] = [fields[name]]
    if fields["action"] == "press_keys" and "key" in fields and "keys" not in fields:
        modifiers = fields.get("modifiers", [])
        fields["keys"] = [*modifiers, fields["key"]] if isinstance(modifiers, list) else modifiers
        fields["action"] = "press_keys" if "press" in fields else "type_keys"
    return fields


def _fault(fields: dict[str, Any], message: str) -> dict[str, Any]:
    named = re.search(r"`\$\.(\w+)", message) or re.search(r"field `(\w+)`", message)
    name = named[1] if named else "action"
    target = {key: shorten(each, 200) if isinstance(each, str) else each for key, each in fields.items()}
    why = {"isValid": shorten(message.replace("`$.", "`"), 400)}
    return {"target": target, "value": target.get(name), "property": name, "children": [], "constraints": why}
