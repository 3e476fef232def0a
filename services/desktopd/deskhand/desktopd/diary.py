"""What people have done through a computer's live screen. It is kept in memory alone."""

import math
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import asdict, replace

from deskhand.desktopd.results import Result
from deskhand.events.actions import Point
from deskhand.events.desk import Acted, Recounted
from deskhand.events.values import Gesture

MOST_GESTURES = 200
MOST_FRAME_BYTES = 16_000_000
_DOUBLE_CLICK_S = 0.5
_SLIP_PIXELS = 5  # A hand moves a little during a click.
_BACKSPACE = Gesture("key", key="BackSpace")
_NOWHERE = Result("ok", "")


@dataclass
class Spot:
    """Where a gesture went. It is filled in as that becomes known."""

    result: Result = _NOWHERE
    png: bytes | None = None


class _Entry(NamedTuple):
    epoch: int
    at_s: float
    gesture: Gesture
    spot: Spot | None


class Diary:
    def __init__(self, lost_through: int) -> None:
        """Of the epochs up to `lost_through`, something may be missing."""
        self._entries: deque[_Entry] = deque()
        self._lost_through, self._first_epoch = lost_through, 0

    def start_anew(self, epoch: int) -> None:
        """The computer has a new holder, who learns nothing of the last, nor the last of them."""
        self._entries.clear()
        self._first_epoch = epoch

    def continued(self, epoch: int, at_s: float, gesture: Gesture) -> Gesture | None:
        """What the last gesture becomes, if this one is more of it."""
        last = self._entries[-1] if self._entries else None
        return _merged(last.gesture, gesture, at_s - last.at_s) if last and last.epoch == epoch else None

    def note(self, epoch: int, at_s: float, gesture: Gesture, spot: Spot | None = None) -> None:
        if both := self.continued(epoch, at_s, gesture):
            self._entries[-1] = _Entry(epoch, at_s, both, self._entries[-1].spot)
            return
        self._entries.append(_Entry(epoch, at_s, gesture, spot))
        if len(self._entries) > MOST_GESTURES:
            self._lost_through = max(self._lost_through, self._entries.popleft().epoch)
        self._drop_old_frames()

    def recount(self, epoch: int) -> Recounted:
        if epoch < self._first_epoch:
            return Recounted((), whole=False)
        self._drop_old_frames()
        entries = [entry for entry in self._entries if entry.epoch >= epoch]
        spots = tuple(_told(entry.spot or Spot()) for entry in entries if any(e.spot for e in entries))
        return Recounted(tuple(entry.gesture for entry in entries), epoch > self._lost_through, spots)

    def _drop_old_frames(self) -> None:
        room = MOST_FRAME_BYTES
        for spot in (entry.spot for entry in reversed(self._entries) if entry.spot):
            if (room := room - len(spot.png or b"")) < 0:
                spot.png = None


def _told(spot: Spot) -> Acted:
    return Acted(boot=0, **asdict(replace(spot.result, before_png=spot.png)))


def is_near(one: Point | None, other: Point | None) -> bool:
    return one is not None and other is not None and math.dist(one, other) <= _SLIP_PIXELS


def _merged(last: Gesture, new: Gesture, gap_s: float) -> Gesture | None:
    if last.action == new.action == "click" and gap_s <= _DOUBLE_CLICK_S:
        return replace(last, action="double_click") if is_near(last.coordinate, new.coordinate) else None
    repeats = (last.action, last.key) == (new.action, new.key) and new.action in ("type", "key", "scroll")
    corrects = last.action == "type" and new == _BACKSPACE
    return replace(last, count=last.count + 1) if repeats or corrects else None
