"""Reads a person's key and pointer events as Bytebot's actions. No I/O."""

import math
from typing import Any

from deskhand.bus.views import InputEvent, KeyEvent, PointerEvent
from deskhand.bytebot.desktop.keys import HELD_KEYS, NAMED_KEYS
from deskhand.events.direct import BUTTONS, WHEEL

Action = dict[str, Any]

# For the actions that merge: how long the next may take, and the field that adds up.
_MERGING = {"click_mouse": (0.25, "clickCount"), "scroll": (0.25, "scrollCount"), "type_text": (0.5, "text")}
_SLIP_PIXELS = 5
_MOST_POINTS, _MOST_CHARACTERS = 5000, 10_000
_UNICODE = 0x1000000


class Merger:
    def __init__(self) -> None:
        self.due_s = math.inf  # When to `flush`.
        self._pending: Action | None = None
        self._held: dict[int, str] = {}
        self._buttons = 0
        self._paths: dict[str, list[dict[str, int]]] = {}

    def hear(self, event: InputEvent, now_s: float) -> list[Action]:
        """The actions that are complete now."""
        complete = self.flush() if now_s >= self.due_s else []
        for action in self._key(event) if isinstance(event, KeyEvent) else self._pointer(event):
            if not self._merge(action):
                complete += self.flush()
                self._pending = action
            if action["action"] in _MERGING:
                self.due_s = now_s + _MERGING[action["action"]][0]
            else:
                complete += self.flush()
        return complete

    def flush(self) -> list[Action]:
        pending, self._pending, self.due_s = self._pending, None, math.inf
        return [pending] if pending else []

    def _merge(self, action: Action) -> bool:
        last = self._pending
        if (
            last is None
            or last["action"] != action["action"]
            or len(last.get("text", "")) >= _MOST_CHARACTERS
        ):
            return False
        if any(last.get(name) != action.get(name) for name in ("button", "direction", "holdKeys")):
            return False
        if "coordinates" in last and not _is_near(last["coordinates"], action["coordinates"]):
            return False
        adding = _MERGING[action["action"]][1]
        last[adding] += action[adding]
        return True

    def _key(self, event: KeyEvent) -> list[Action]:
        if event.keysym in HELD_KEYS and event.is_down:
            self._held[event.keysym] = HELD_KEYS[event.keysym]
        if not event.is_down:
            self._held.pop(event.keysym, None)
            return []
        character, held = _character(event.keysym), self._held_names()
        if character and set(held) <= {"Shift"}:
            return [{"action": "type_text", "text": character}]
        name = NAMED_KEYS.get(event.keysym) or character.upper()
        return [{"action": "type_keys", "keys": [*held, name]}] if name else []

    def _pointer(self, event: PointerEvent) -> list[Action]:
        at, actions = {"x": event.x, "y": event.y}, list[Action]()
        pressed, self._buttons = event.buttons & ~self._buttons, event.buttons
        for direction, number in WHEEL.items():
            if pressed & _bit(number):
                actions.append(
                    {"action": "scroll", "coordinates": at, "direction": direction, "scrollCount": 1}
                )
        for button, number in BUTTONS.items():
            if pressed & _bit(number):
                self._paths[button] = [at]
            elif (path := self._paths.get(button)) is not None:
                path[_MOST_POINTS - 1 :] = [at] if at != path[-1] or len(path) == _MOST_POINTS else []
                if not event.buttons & _bit(number):
                    actions.append(_released(button, self._paths.pop(button)))
        held = self._held_names()
        return [action | {"holdKeys": held} if held else action for action in actions]

    def _held_names(self) -> list[str]:
        return [*dict.fromkeys(self._held.values())]


def _released(button: str, path: list[dict[str, int]]) -> Action:
    if all(_is_near(path[0], point) for point in path):
        return {"action": "click_mouse", "coordinates": path[0], "button": button, "clickCount": 1}
    return {"action": "drag_mouse", "path": path, "button": button}


def _character(keysym: int) -> str:
    if 0xFFAA <= keysym <= 0xFFB9:  # The keypad's signs and digits.
        return chr(keysym - 0xFF80)
    code = keysym if keysym <= 0xFF else keysym - _UNICODE
    return chr(code) if 0 <= code <= 0x10FFFF and chr(code).isprintable() else ""


def _bit(button: int) -> int:
    return 1 << (button - 1)


def _is_near(one: dict[str, int], other: dict[str, int]) -> bool:
    return math.hypot(one["x"] - other["x"], one["y"] - other["y"]) <= _SLIP_PIXELS
