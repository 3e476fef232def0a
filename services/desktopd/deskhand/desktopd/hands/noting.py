"""What the hands can say about an input that is not theirs, or that is over. It changes nothing."""

import threading
from typing import Any

import msgspec
from msgspec.structs import replace

from deskhand.desktopd.guest.wire import Handler
from deskhand.desktopd.hands.devices import Devices
from deskhand.desktopd.hands.screen import Screen
from deskhand.desktopd.hands.settle import Frame
from deskhand.desktopd.hands.windows import Windows
from deskhand.events.actions import Point


class Noting:
    def __init__(self, screen: Screen, devices: Devices, windows: Windows, lock: threading.RLock) -> None:
        self._screen, self._devices, self._windows, self._using_display = screen, devices, windows, lock
        self._kept: Frame | None = None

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
            self._windows.catch_up()

    def _keep_frame(self) -> None:
        """Encoding takes longer than a person should wait, so it is asked for apart."""
        self._kept = self._screen.grab()

    def _kept_png(self) -> Any:
        kept, self._kept = self._kept, None
        return None if kept is None else msgspec.to_builtins(self._screen.encode(kept))
