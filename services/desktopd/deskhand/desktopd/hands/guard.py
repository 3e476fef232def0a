"""Holds back a click whose target has changed since the picture that the model aimed by."""

import hashlib
import io
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from PIL import Image

from deskhand.desktopd.hands import spot
from deskhand.desktopd.hands.scale import Scale
from deskhand.desktopd.hands.settle import Tiles, touches
from deskhand.desktopd.results import Result, not_run
from deskhand.events.actions import Point

_REMEMBERED = 12


@dataclass(frozen=True)
class _Shown:
    digest: str
    png: bytes
    animated: Tiles | None
    inputs: int


class Guard:
    def __init__(self, scale: Scale) -> None:
        self._scale = scale
        self._shown: deque[_Shown] = deque(maxlen=_REMEMBERED)
        self._inputs, self._has_just_refused = 0, False

    def remember(self, png: bytes, animated: Tiles | None) -> None:
        """A picture of the whole screen that is being handed out."""
        shown = _Shown(hashlib.sha256(png).hexdigest(), png, animated, self._inputs)
        others = [each for each in tuple(self._shown) if each.digest != shown.digest]
        self._shown = deque([*others, shown], maxlen=_REMEMBERED)

    def note_input(self) -> None:
        self._inputs += 1

    def refusal(self, seen: Sequence[str], point: Point, views: Iterable[Image.Image]) -> Result | None:
        """`views` show the screen from now on, for long enough that something which blinks comes back."""
        known = {each.digest: each for each in self._shown}
        shown = next((known[digest] for digest in seen if digest in known), None)
        # Never twice running, so that a spot which keeps changing can still be clicked.
        if self._has_just_refused or shown is None or not self._is_stale(shown, point, views):
            self._has_just_refused = False
            return None
        self._has_just_refused = True
        return not_run(
            f"the screen at {point} has changed since the screenshot that you aimed by, "
            "so nothing was clicked. Look at the new screen and aim again."
        )

    def _is_stale(self, shown: _Shown, point: Point, views: Iterable[Image.Image]) -> bool:
        x, y = self._scale.to_screen(point)
        box = (x - spot.REACH_X, y - spot.REACH_Y, 2 * spot.REACH_X, 2 * spot.REACH_Y)
        if shown.animated is not None and touches(shown.animated, box):
            return False
        then, touched = Image.open(io.BytesIO(shown.png)), shown.inputs != self._inputs
        return all(spot.has_changed(then, now, point, touched=touched) for now in views)
