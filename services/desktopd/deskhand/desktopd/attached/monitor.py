"""The primary monitor, watched and pictured as a sandbox's screen is."""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import mss
import numpy as np

from deskhand.desktopd.attached.geometry import Geometry
from deskhand.desktopd.hands.guard import Guard
from deskhand.desktopd.hands.scale import Box, Scale
from deskhand.desktopd.hands.screen import Screen
from deskhand.desktopd.hands.settle import Frame


class Monitor(Screen):
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)  # Some of mss's back ends work only where they were opened.
        capture = self._thread.submit(_open_capture).result()
        self._box = self._thread.submit(_primary, capture).result()
        super().__init__(capture)
        height, width = self.grab().shape
        self.scale = Scale((width, height))
        self.guard, self.geometry = Guard(self.scale), Geometry(self._box, self.scale)

    def is_unchanged(self) -> bool:
        with _open_capture() as fresh:  # mss asks for the monitors only once.
            return _primary(fresh) == self._box

    def grab(self) -> Frame:
        x, y, width, height = self._box
        shot = self._thread.submit(self._capture.grab, (x, y, x + width, y + height)).result()
        return np.frombuffer(shot.raw, np.uint32).reshape(shot.height, shot.width)


def _open_capture() -> mss.MSS:
    return mss.MSS(backend=_backend())


@cache  # A back end that fails to open keeps its connection, and an X server has few to give.
def _backend() -> str:
    try:
        with mss.MSS():
            return "default"
    except mss.ScreenShotError:
        if sys.platform != "linux":
            raise
        return "xlib"  # The default cannot find Xvnc's visual.


def _primary(capture: mss.MSS) -> Box:
    # An X server without RandR lists no monitor, only the whole screen.
    found = capture.primary_monitor if capture.monitors[1:] else capture.monitors[0]
    return found["left"], found["top"], found["width"], found["height"]
