"""Frames of the primary monitor, and pictures of them."""

import sys
from concurrent.futures import ThreadPoolExecutor

import mss
import mss.tools
import numpy as np
from PIL import Image

from deskhand.desktopd.attached.geometry import Box, Geometry, Size, fitted
from deskhand.desktopd.hands.pace import ticks
from deskhand.desktopd.hands.settle import Frame, Settling, Tiles
from deskhand.desktopd.results import Picture
from deskhand.events.actions import Point

_FRAME_S = 0.015
_LOOK_CAP_S = 1.0
_SETTLE_CAP_S = 2.0


class Monitor:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)  # Some of mss's back ends work only where they were opened.
        self._capture = self._thread.submit(_open_capture).result()
        self._box = self._thread.submit(_primary, self._capture).result()
        height, width = self.grab().shape
        self.geometry = Geometry(self._box, (width, height))
        self._animated: Tiles | None = None

    def is_unchanged(self) -> bool:
        with _open_capture() as fresh:  # mss asks for the monitors only once.
            return _primary(fresh) == self._box

    def grab(self) -> Frame:
        x, y, width, height = self._box
        shot = self._thread.submit(self._capture.grab, (x, y, x + width, y + height)).result()
        return np.frombuffer(shot.raw, np.uint32).reshape(shot.height, shot.width)

    def look(self) -> Picture:
        frame, settled = self._settle(self.grab(), 0, None, _LOOK_CAP_S)
        return Picture(self.encode(frame), *self.geometry.picture, settled)

    def zoom(self, region: Box) -> bytes:
        left, top, right, bottom = self.geometry.region_in_frame(region)
        frame, _ = self._settle(self.grab(), 0, None, _LOOK_CAP_S)
        size = fitted((right - left, bottom - top), self.geometry.picture)
        return _png(frame[top:bottom, left:right], size)

    def encode(self, frame: Frame) -> bytes:
        return _png(frame, self.geometry.picture)

    def settle(self, before: Frame, patience_s: float, pointer: Point | None) -> bool:
        in_frame = self.geometry.pointer_in_frame(pointer) if pointer else None
        return self._settle(before, patience_s, in_frame, _SETTLE_CAP_S)[1]

    def _settle(self, frame: Frame, patience_s: float, at: Point | None, cap_s: float) -> tuple[Frame, bool]:
        settling, settled = Settling(frame, patience_s, at, self._animated), False
        for elapsed_s in ticks(cap_s, _FRAME_S):
            frame = self.grab()
            if settled := settling.is_settled(frame, elapsed_s):
                break
        self._animated = settling.animated(settled=settled)
        return frame, settled


def _open_capture() -> mss.MSS:
    try:
        return mss.MSS()
    except mss.ScreenShotError:
        if sys.platform != "linux":
            raise
        return mss.MSS(backend="xlib")  # The usual back end cannot find Xvnc's visual.


def _primary(capture: mss.MSS) -> Box:
    # An X server without RandR lists no monitor, only the whole screen.
    found = capture.primary_monitor if capture.monitors[1:] else capture.monitors[0]
    return found["left"], found["top"], found["width"], found["height"]


def _png(frame: Frame, size: Size) -> bytes:
    image = Image.frombytes("RGB", frame.shape[::-1], frame.tobytes(), "raw", "BGRX")
    png = mss.tools.to_png(image.resize(size, Image.Resampling.LANCZOS).tobytes(), size, level=1)
    assert png
    return png
