"""What the pointer and the keyboard do for each request. No I/O."""

import re
from itertools import pairwise
from typing import assert_never

from deskhand.bytebot.desktop import requests
from deskhand.bytebot.desktop.keys import is_modifier, x_names
from deskhand.bytebot.errors import Refusal
from deskhand.events.direct import (
    BUTTONS,
    WHEEL,
    MoveTo,
    Operate,
    Paste,
    Pause,
    SetButton,
    SetKey,
    Stroke,
    Write,
)

_LONGEST_S = 3600
_LEAST_DRAG_STEPS = 10
_TICK = Pause(0.002)  # Chromium takes two presses with one timestamp for the same press.
_FRAME = Pause(0.016)  # Programs start a drag only on motion, and drop only where they have seen it arrive.
_FOCUSING = Pause(0.05)  # Scripts type straight after a click, which took Bytebot 100 ms.
_CONTROL = re.compile(r"[\x00-\x07\x0b\x0c\x0e-\x1a\x1c-\x1f\x80-\x9f]")


def operation_for(request: requests.Pointing | requests.Typing) -> Operate:
    """Raises `Refusal`."""
    held = x_names(getattr(request, "hold_keys", []))
    strokes = _pointing(request) if isinstance(request, requests.Pointing) else _typing(request)
    operation = Operate(tuple(_holding(held, strokes)))
    if operation.waits_s > _LONGEST_S:
        raise Refusal(400, "delay: that would take more than an hour. Give a shorter one.")
    return operation


def _pointing(request: requests.Pointing) -> list[Stroke]:
    match request:
        case requests.MoveMouse(point):
            return _going(point)
        case requests.TraceMouse(path):
            return [stroke for point in path for stroke in (*_going(point), _TICK)]
        case requests.ClickMouse(point, button, count):
            return [*_going(point), *_clicks(BUTTONS[button], count), _FOCUSING]
        case requests.PressMouse(press, point, button):
            return [*_going(point), SetButton(BUTTONS[button], press == "down"), _TICK]
        case requests.DragMouse(path, button):
            down, up = SetButton(BUTTONS[button], True), SetButton(BUTTONS[button], False)
            moves = [stroke for point in _filled_in(path) for stroke in (*_going(point), _FRAME)]
            return [*_going(path[0]), down, _FRAME, *moves, _FOCUSING, up]
        case requests.Scroll(direction, point, count):
            return [*_going(point), *_clicks(WHEEL[direction], count)]
        case _:
            assert_never(request)


def _typing(request: requests.Typing) -> list[Stroke]:
    match request:
        case requests.TypeKeys(keys, delay):
            names = x_names(keys)
            chords = [names] if all(map(is_modifier, names[:-1])) else [[name] for name in names]
            return [stroke for chord in chords for stroke in _holding(chord, [Pause(delay / 1000)])]
        case requests.PressKeys(keys, press):
            return [SetKey(name, press == "down") for name in x_names(keys)]
        case requests.TypeText(text, delay):
            if control := _CONTROL.search(text):
                raise Refusal(400, f"text: no key types U+{ord(control[0]):04X}. Use type_keys.")
            return [Write(text, delay / 1000)]
        case requests.PasteText(text):
            return [Paste(text)] if text else []
        case _:
            assert_never(request)


def _holding(names: list[str], strokes: list[Stroke]) -> list[Stroke]:
    return [*(SetKey(name, True) for name in names), *strokes, *(SetKey(name, False) for name in names[::-1])]


def _going(point: requests.Point | None) -> list[Stroke]:
    return [MoveTo((round(point.x), round(point.y)))] if point else []


def _clicks(button: int, count: int) -> list[Stroke]:
    once: list[Stroke] = [SetButton(button, True), SetButton(button, False), _TICK]
    return once * count


def _filled_in(path: list[requests.Point]) -> list[requests.Point]:
    """All but its first point, with more between them if they are few."""
    steps = -(-_LEAST_DRAG_STEPS // max(len(path) - 1, 1))
    return [
        requests.Point(start.x + (end.x - start.x) * step / steps, start.y + (end.y - start.y) * step / steps)
        for start, end in pairwise(path)
        for step in range(1, steps + 1)
    ]
