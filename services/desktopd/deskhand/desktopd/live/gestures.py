"""Reads one viewer's VNC input as gestures. No I/O."""

import struct
from collections.abc import Callable

from deskhand.desktopd.diary import is_near
from deskhand.desktopd.hands.scale import Scale
from deskhand.desktopd.live.keys import Keys
from deskhand.desktopd.live.rfb import CLIPBOARD, KEY, POINTER
from deskhand.events.actions import Point
from deskhand.events.values import Gesture

_CLICKS = {1: Gesture("click"), 2: Gesture("middle_click"), 4: Gesture("right_click")}
_WHEEL = {8: "up", 16: "down", 32: "left", 64: "right"}


class Gestures:
    def __init__(self, scale: Scale, tell: Callable[[Gesture], None]) -> None:
        self._scale, self._tell, self._keys = scale, tell, Keys()
        self._buttons = 0
        self._pressed_at: dict[int, Point] = {}

    def read(self, message: bytes) -> None:
        """A whole message that is on its way to the desktop."""
        if message[0] == POINTER:
            buttons, x, y = struct.unpack("!xBHH", message)
            width, height = self._scale.screen
            self._point(buttons, self._scale.to_picture((min(x, width - 1), min(y, height - 1))))
        elif message[0] == KEY:
            is_down, keysym = struct.unpack("!x?2xI", message)
            if not is_down:
                self._keys.release(keysym)
            elif gesture := self._keys.press(keysym):
                self._tell(gesture)
        elif message[0] == CLIPBOARD:
            # A negative length marks the extended form, whose text follows only once it has been pasted.
            self._keys.clipboard_length = max(0, struct.unpack_from("!4xi", message)[0])

    def _point(self, buttons: int, at: Point) -> None:
        pressed, self._buttons = buttons & ~self._buttons, buttons
        for button, direction in _WHEEL.items():
            if pressed & button:
                self._tell(Gesture("scroll", at, key=direction))
        for button, click in _CLICKS.items():
            if pressed & button:
                self._pressed_at[button] = at
            elif not buttons & button and (start := self._pressed_at.pop(button, None)):
                is_drag = click.action == "click" and not is_near(start, at)
                self._tell(Gesture("drag", start, at) if is_drag else Gesture(click.action, start))
