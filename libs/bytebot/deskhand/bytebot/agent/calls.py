"""What a model or a person did on the screen, under the names of Bytebot's tools."""

from contextlib import suppress

import msgspec

from deskhand.bytebot.agent.gateway import Json
from deskhand.events import actions as a
from deskhand.events.values import Call, Gesture
from deskhand.tools.catalog import COMPUTER, BadCall, parse

_CLICKS = {
    "left_click": ("left", 1),
    "click": ("left", 1),
    "right_click": ("right", 1),
    "middle_click": ("middle", 1),
    "double_click": ("left", 2),
    "triple_click": ("left", 3),
}


def tool_use(id_: str, name: str, fields: Json) -> Json:
    given = {field: value for field, value in fields.items() if value is not None}
    return {"type": "tool_use", "id": id_, "name": name, "input": given}


def of_call(call: Call) -> Json:
    """A tool that Bytebot lacks keeps its name, as does a call that was not valid."""
    if call.toolset == COMPUTER:
        with suppress(BadCall):
            if translated := _translated(parse(call, ()), call.name):
                return tool_use(call.id, f"computer_{translated[0]}", translated[1])
    return {"type": "tool_use", "id": call.id, "name": call.name, "input": call.input}


def of_gesture(id_: str, gesture: Gesture) -> Json:
    """What a person types or pastes is never recorded, so its text is stars."""
    at = _point(gesture.coordinate)
    match gesture.action:
        case "drag":
            return tool_use(id_, "computer_drag_mouse", {"path": [at, _point(gesture.end)], "button": "left"})
        case "scroll":
            fields = {"coordinates": at, "direction": gesture.key, "scrollCount": gesture.count}
            return tool_use(id_, "computer_scroll", fields)
        case "type" | "paste":
            hidden = {"text": "*" * min(gesture.count, 1000), "isSensitive": True}
            return tool_use(id_, f"computer_{gesture.action}_text", hidden)
        case "key":
            return tool_use(id_, "computer_type_keys", {"keys": _keys(gesture.key)})
        case click:
            button, count = _CLICKS[click]
            fields = {"coordinates": at, "button": button, "clickCount": count}
            return tool_use(id_, "computer_click_mouse", fields)


def _translated(action: msgspec.Struct, name: str) -> tuple[str, Json] | None:
    match action:
        case a.Screenshot() | a.CursorPosition():
            return name, {}
        case a.Wait(duration):
            return "wait", {"duration": round(duration * 1000)}
        case a.Click(at, held):
            button, count = _CLICKS[name]
            fields = {"coordinates": _point(at), "button": button, "clickCount": count}
            return "click_mouse", fields | {"holdKeys": _keys(held)}
        case a.LeftClickDrag(start, end, held):
            path = [_point(start), _point(end)]
            return "drag_mouse", {"path": path, "button": "left", "holdKeys": _keys(held)}
        case a.LeftMouseDown() | a.LeftMouseUp():
            return "press_mouse", {"button": "left", "press": name.removeprefix("left_mouse_")}
        case a.MouseMove(at):
            return "move_mouse", {"coordinates": _point(at)}
        case a.Scroll(direction, amount, at, held):
            fields = {"coordinates": _point(at), "direction": direction, "scrollCount": amount}
            return "scroll", fields | {"holdKeys": _keys(held)}
        case a.Type(text):
            return "type_text", {"text": text}
        case a.Key(chord):
            return "type_keys", {"keys": _keys(chord)}
        case a.HoldKey(chord, duration):
            return "type_keys", {"keys": _keys(chord), "delay": round(duration * 1000)}
        case _:
            return None


def _point(at: tuple[int, int] | None) -> Json | None:
    return {"x": at[0], "y": at[1]} if at else None


def _keys(chord: str | None) -> list[str] | None:
    return [*filter(None, chord.split("+")), *(["+"] if chord.endswith("+") else [])] if chord else None
