"""What the hands can say about an input that is not theirs, or that is over. It changes nothing."""

import threading
from typing import Any

import msgspec
from msgspec.structs import replace

from deskhand.desktopd.guest.wire import Failure, Handler
from deskhand.desktopd.hands.devices import Devices
from deskhand.desktopd.hands.screen import Screen
from deskhand.desktopd.hands.settle import Frame
from deskhand.desktopd.hands.windows import Windows
from deskhand.events.actions import Point

_MOST_KEPT = 3
_CATCH_UP_S = 0.1


class Noting:
    def __init__(self, screen: Screen, devices: Devices, windows: Windows, lock: threading.RLock) -> None:
        self._screen, self._devices, self._windows, self._using_display = screen, devices, windows, lock
        self._kept: dict[int, Frame] = {}

    def handlers(self) -> dict[str, Handler]:
        return {
            "note_pointer": self._pointer,
            "note_window": self._window,
            "note_caught_up": self._catch_up,
            "keep_frame": self._keep_frame,
            "kept_png": self._kept_png,
        }

    def _pointer(self) -> Point:
        with self._using_display:
            return self._devices.pointer()

    def _window(self, point: Point | None) -> Any:
        with self._using_display:
            window = self._windows.at(point) if point else self._windows.active()
        box_to_picture = self._screen.scale.box_to_picture
        return msgspec.to_builtins(window and replace(window, box=box_to_picture(window.box)))

    def _catch_up(self) -> None:
        with self._using_display:
            self._windows.catch_up(_CATCH_UP_S)

    def _keep_frame(self, number: int) -> None:
        """Encoding takes longer than a person should wait, so it is asked for apart."""
        recent = {key: frame for key, frame in tuple(self._kept.items()) if key > number - _MOST_KEPT}
        self._kept = recent | {number: self._screen.grab()}

    def _kept_png(self, number: int) -> Any:
        if (frame := self._kept.pop(number, None)) is None:
            raise Failure("That frame has gone.")
        return msgspec.to_builtins(self._screen.encode(frame))
