"""The XTEST keyboard and pointer. Everything pressed goes through here, so all can be let go."""

from typing import Any

from Xlib import X

from deskhand.events.actions import Point


class Devices:
    def __init__(self, display: Any) -> None:
        self._display = display
        self._down: list[tuple[int, int]] = []  # The event that would release each, and its code.

    def key_down(self, keycode: int) -> None:
        self._press(X.KeyPress, X.KeyRelease, keycode)

    def key_up(self, keycode: int) -> None:
        self._release(X.KeyRelease, keycode)

    def button_down(self, button: int) -> None:
        self._press(X.ButtonPress, X.ButtonRelease, button)

    def button_up(self, button: int) -> None:
        self._release(X.ButtonRelease, button)

    def move(self, point: Point) -> None:
        self._display.xtest_fake_input(X.MotionNotify, x=point[0], y=point[1])

    def pointer(self) -> Point:
        found = self._display.screen().root.query_pointer()
        return found.root_x, found.root_y

    def caps_locked(self) -> bool:
        return bool(self._display.screen().root.query_pointer().mask & X.LockMask)

    def num_locked(self) -> bool:
        return bool(self._display.screen().root.query_pointer().mask & X.Mod2Mask)

    def sync(self) -> None:
        self._display.sync()

    def let_go(self) -> None:
        while self._down:
            self._release(*self._down[-1])
        self.sync()

    def _press(self, event: int, release: int, code: int) -> None:
        if (release, code) not in self._down:
            self._down.append((release, code))
        self._display.xtest_fake_input(event, code)

    def _release(self, event: int, code: int) -> None:
        self._display.xtest_fake_input(event, code)
        if (event, code) in self._down:
            self._down.remove((event, code))
