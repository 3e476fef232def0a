"""Keeps separate clicks apart. A program counts those that come soon on one spot as a double click."""

import math
import time

from deskhand.desktopd.hands.pace import ticks
from deskhand.events.actions import Point

_APART_S, _NEAR = 0.55, 8  # Chromium allows half a second, and GTK five pixels.


class ClickSpacing:
    def __init__(self) -> None:
        self._point, self._until = (0, 0), 0.0

    def note_click(self, point: Point) -> None:
        self._point, self._until = point, time.monotonic() + _APART_S

    def wait_to_click(self, point: Point) -> None:
        if math.dist(point, self._point) <= _NEAR:
            for _ in ticks(self._until - time.monotonic(), 0.01):
                pass
