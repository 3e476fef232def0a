"""Reads one viewer's VNC input as gestures. No I/O."""

import copy
import struct
from collections.abc import Callable

from msgspec.structs import replace

from deskhand.desktopd.diary import is_near
from deskhand.desktopd.hands.scale import Scale
from deskhand.desktopd.live.keys import Keys
from deskhand.desktopd.live.rfb import CLIPBOARD, KEY, POINTER
from deskhand.desktopd.live.typed import character_of, clipboard_of
from deskhand.desktopd.recording.withheld import Withheld
from deskhand.events.actions import Point
from deskhand.events.values import Gesture

_CLICKS = {1: Gesture("click"), 2: Gesture("middle_click"), 4: Gesture("right_click")}
_WHEEL = {8: "up", 16: "down", 32: "left", 64: "right"}


class Gestures:
    def __init__(
        self, scale: Scale, tell: Callable[[Gesture], None], withheld: Withheld | None = None
    ) -> None:
        self._scale, self._tell, self._keys = scale, tell, Keys()
        self._withheld = withheld or Withheld()
        self._buttons = 0
        self._pressed_at: dict[int, Point] = {}

    def foresee(self, message: bytes) -> Gesture | None:
        """The gesture that `message` would begin, as far as that shows. Nothing changes."""
        if message[0] == KEY and message[1]:
            return copy.deepcopy(self._keys).press(struct.unpack("!4xI", message)[0])
        if message[0] == POINTER and (pressed := message[1] & ~self._buttons):
            scrolls = (Gesture("scroll", key=way) for button, way in _WHEEL.items() if pressed & button)
            clicks = (click for button, click in _CLICKS.items() if pressed & button)
            gesture = next(scrolls, None) or next(clicks, None)
            return gesture and replace(gesture, coordinate=self._place(message))
        return None

    def read(self, message: bytes) -> None:
        """A whole message that is on its way to the desktop."""
        if message[0] == POINTER:
            self._point(message[1], self._place(message))
        elif message[0] == KEY:
            is_down, keysym = struct.unpack("!x?2xI", message)
            if not is_down:
                self._keys.release(keysym)
            elif gesture := self._keys.press(keysym):
                other = "\b" if gesture.key == "BackSpace" else " "
                self._withheld.type(character_of(keysym) if gesture.action == "type" else other)
                self._tell(gesture)
        elif message[0] == CLIPBOARD:
            # A negative length marks the extended form, whose text follows only once it has been pasted.
            self._keys.clipboard_length = max(0, struct.unpack_from("!4xi", message)[0])
            self._withheld.learn(clipboard_of(message))

    def _place(self, message: bytes) -> Point:
        (x, y), (width, height) = struct.unpack("!2xHH", message), self._scale.screen
        return self._scale.to_picture((min(x, width - 1), min(y, height - 1)))

    def _point(self, buttons: int, at: Point) -> None:
        pressed, self._buttons = buttons & ~self._buttons, buttons
        for button, direction in _WHEEL.items():
            if pressed & button:
                self._tell(Gesture("scroll", at, key=direction))
        for button, click in _CLICKS.items():
            if pressed & button:
                self._pressed_at[button] = at
                self._withheld.type(" ")
            elif not buttons & button and (start := self._pressed_at.pop(button, None)):
                is_drag = click.action == "click" and not is_near(start, at)
                self._tell(Gesture("drag", start, at) if is_drag else Gesture(click.action, start))
