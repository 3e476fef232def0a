"""The pointer, through pynput, in its own units. Every press goes through here, so all can be let go."""

from typing import Any

from pynput.mouse import Button, Controller

from deskhand.desktopd.hands.pace import paced
from deskhand.events.actions import Point

_NOTCHES = {"up": (0, 1), "down": (0, -1), "left": (-1, 0), "right": (1, 0)}
_PRESS_S = 0.002  # Chromium takes two presses with one timestamp for the same press.
_DRAG_STEPS = 10
_DRAG_STEP_S = 0.016


class Pointer:
    def __init__(self) -> None:
        self._mouse = Controller()
        self._down: set[Any] = set()

    def position(self) -> Point:
        x, y = self._mouse.position
        return int(x), int(y)

    def move(self, point: Point) -> None:
        self._mouse.position = point

    def press(self, button: str) -> None:
        self._down.add(Button[button])
        self._mouse.press(Button[button])

    def release(self, button: str) -> None:
        self._mouse.release(Button[button])
        self._down.discard(Button[button])

    def click(self, button: str, count: int) -> None:
        with self._mouse:  # macOS needs to be told that they belong together.
            for _ in paced(range(count), _PRESS_S):
                self.press(button)
                self.release(button)

    def scroll(self, direction: str, notches: int) -> None:
        for _ in paced(range(notches), _PRESS_S):
            self._mouse.scroll(*_NOTCHES[direction])

    def drag(self, start: Point, end: Point) -> None:
        self.press("left")
        for step in paced(range(1, _DRAG_STEPS + 1), _DRAG_STEP_S):
            share = step / _DRAG_STEPS
            x, y = (round(begin + (finish - begin) * share) for begin, finish in zip(start, end, strict=True))
            self.move((x, y))
        self.release("left")

    def let_go(self) -> None:
        while self._down:
            self._mouse.release(self._down.pop())
