"""Frames of the screen, and pictures of them."""

import mss
import mss.tools
import numpy as np
from PIL import Image

from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.hands.pace import ticks
from deskhand.desktopd.hands.settle import Frame, Settling, Tiles
from deskhand.events.actions import Point

_FRAME_S = 0.015
_LOOK_CAP_S = 1.0


class Screen:
    def __init__(self, capture: mss.MSS) -> None:
        self._capture = capture
        self.width: int = capture.monitors[0]["width"]
        self.height: int = capture.monitors[0]["height"]
        self._animated: Tiles | None = None

    def grab(self) -> Frame:
        shot = self._capture.grab((0, 0, self.width, self.height))
        return np.frombuffer(shot.raw, np.uint32).reshape(self.height, self.width)

    def ping(self) -> None:
        self._capture.grab((0, 0, 1, 1))

    def look(self) -> bytes:
        return encode_png(self._quiet_frame())

    def zoom(self, region: tuple[int, int, int, int]) -> bytes:
        left, top, right, bottom = region
        if not (0 <= left < right <= self.width and 0 <= top < bottom <= self.height):
            raise Failure(
                f"Cannot zoom on {list(region)}: the screen is {self.width}x{self.height}. "
                "Give [left, top, right, bottom] within it."
            )
        part = _image(self._quiet_frame()[top:bottom, left:right])
        scale = min(self.width / part.width, self.height / part.height)
        size = (round(part.width * scale), round(part.height * scale))
        return _png(part.resize(size, Image.Resampling.LANCZOS))

    def require_inside(self, point: Point) -> None:
        if not (0 <= point[0] < self.width and 0 <= point[1] < self.height):
            raise Failure(
                f"Cannot reach {point}: the screen is {self.width}x{self.height}. "
                "Pick a point in the latest screenshot, or scroll the target into view."
            )

    def settle(self, before: Frame, patience_s: float, pointer: Point | None, cap_s: float) -> Frame:
        settling, frame, settled = Settling(before, patience_s, pointer, self._animated), before, False
        for elapsed_s in ticks(cap_s, _FRAME_S):
            frame = self.grab()
            if settled := settling.is_settled(frame, elapsed_s):
                break
        self._animated = settling.animated(settled=settled)
        return frame

    def _quiet_frame(self) -> Frame:
        return self.settle(self.grab(), 0, None, _LOOK_CAP_S)


def encode_png(frame: Frame) -> bytes:
    return _png(_image(frame))


def _image(frame: Frame) -> Image.Image:
    height, width = frame.shape
    return Image.frombytes("RGB", (width, height), frame.tobytes(), "raw", "BGRX")


def _png(image: Image.Image) -> bytes:
    # A third of the time that Pillow's encoder takes, for the same size.
    png = mss.tools.to_png(image.tobytes(), image.size, level=1)
    assert png
    return png
