"""Frames of the screen, and pictures of them."""

import time
from collections.abc import Iterator

import mss
import mss.tools
import numpy as np
from PIL import Image

from deskhand.desktopd.hands.guard import Guard
from deskhand.desktopd.hands.pace import ticks
from deskhand.desktopd.hands.scale import Box, Region, Scale
from deskhand.desktopd.hands.settle import Frame, Settling, Tiles, differs
from deskhand.desktopd.results import Picture
from deskhand.events.actions import Point

_FRAME_S = 0.01
_LOOK_CAP_S = 1.0
_STILL_FRESH_S = 0.5
_BLINK_S = 0.7


class Screen:
    def __init__(self, capture: mss.MSS) -> None:
        self._capture = capture
        self.scale = Scale((capture.monitors[0]["width"], capture.monitors[0]["height"]))
        self.guard = Guard(self.scale)
        self._animated: Tiles | None = None
        self._looked_at: Frame | None = None
        self._settled_on: tuple[Frame, float] | None = None

    def grab(self) -> Frame:
        width, height = self.scale.screen
        shot = self._capture.grab((0, 0, width, height))
        return np.frombuffer(shot.raw, np.uint32).reshape(height, width)

    def ping(self) -> None:
        self._capture.grab((0, 0, 1, 1))

    def look(self, untouched: bool = False) -> Picture:
        """An `untouched` desktop that is as it was at the last look has nothing to wait for."""
        last, frame, settled = self._looked_at, self.grab(), True
        if not untouched or last is None or differs(last, frame, self._animated):
            frame, settled = self._quiet_frame()
        self._looked_at = frame if untouched and settled else None
        png = self.encode(frame)
        self.guard.remember(png, self._animated)
        return Picture(png, *self.scale.picture, settled)

    def capture(self) -> Picture:
        """In the screen's own pixels."""
        frame, settled = self._quiet_frame()
        return Picture(_png(_image(frame)), *self.scale.screen, settled)

    def note_input(self) -> None:
        """Of one that nobody waits for to settle."""
        self._settled_on = None
        self.guard.note_input()

    def zoom(self, region: Region) -> Picture:
        left, top, right, bottom = self.scale.region_to_screen(region)
        frame, settled = self._quiet_frame()
        part, (width, height) = _image(frame[top:bottom, left:right]), self.scale.picture
        factor = min(width / part.width, height / part.height)
        size = (max(1, round(part.width * factor)), max(1, round(part.height * factor)))
        return Picture(_png(part.resize(size, Image.Resampling.LANCZOS)), *size, settled)

    def encode(self, frame: Frame) -> bytes:
        return _png(self.scaled(frame))

    def views(self) -> Iterator[Image.Image]:
        return (self.scaled(self.grab()) for _ in ticks(_BLINK_S, 5 * _FRAME_S))

    def has_changed_since(self, before: Frame) -> bool:
        return differs(before, self.grab(), self._animated)

    def settle(
        self,
        before: Frame,
        patience_s: float,
        pointer: Point | None,
        cap_s: float,
        pressed: Box | None = None,
    ) -> bool:
        """Whether it did. If so, a look straight afterwards need not wait again."""
        frame, settled = self._watch(Settling(before, patience_s, pointer, self._animated, pressed), cap_s)
        self._settled_on = (frame, time.monotonic()) if settled else None
        return settled

    def _quiet_frame(self) -> tuple[Frame, bool]:
        frame, last, self._settled_on = self.grab(), self._settled_on, None
        if (
            last
            and time.monotonic() - last[1] < _STILL_FRESH_S
            and not differs(last[0], frame, self._animated)
        ):
            return frame, True
        return self._watch(Settling(frame, 0, None, self._animated), _LOOK_CAP_S)

    def _watch(self, settling: Settling, cap_s: float) -> tuple[Frame, bool]:
        for elapsed_s in ticks(cap_s, _FRAME_S):
            frame = self.grab()
            if settled := settling.is_settled(frame, elapsed_s):
                break
        self._animated = settling.animated(settled=settled)
        return frame, settled

    def scaled(self, frame: Frame) -> Image.Image:
        image = _image(frame)
        if image.size == self.scale.picture:
            return image
        return image.resize(self.scale.picture, Image.Resampling.HAMMING, reducing_gap=1.0)


def _image(frame: Frame) -> Image.Image:
    height, width = frame.shape
    return Image.frombytes("RGB", (width, height), np.ascontiguousarray(frame).data.cast("B"), "raw", "BGRX")


def _png(image: Image.Image) -> bytes:
    # A third of the time that Pillow's encoder takes, for the same size.
    png = mss.tools.to_png(image.tobytes(), image.size, level=1)
    assert png
    return png
