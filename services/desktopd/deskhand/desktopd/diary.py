"""What people have done through a computer's live screen. It is kept in memory alone."""

import math
from collections import deque
from typing import NamedTuple

from msgspec.structs import replace

from deskhand.events.actions import Point
from deskhand.events.desk import Recounted
from deskhand.events.values import Gesture

MOST_GESTURES = 200
_DOUBLE_CLICK_S = 0.5
_SLIP_PIXELS = 5  # A hand moves a little during a click.
_BACKSPACE = Gesture("key", key="BackSpace")


class _Entry(NamedTuple):
    epoch: int
    at_s: float
    gesture: Gesture


class Diary:
    def __init__(self, lost_through: int) -> None:
        """Of the epochs up to `lost_through`, something may be missing."""
        self._entries: deque[_Entry] = deque()
        self._lost_through, self._first_epoch = lost_through, 0

    def start_anew(self, epoch: int) -> None:
        """The computer has a new holder, who learns nothing of the last, nor the last of them."""
        self._entries.clear()
        self._first_epoch = epoch

    def note(self, epoch: int, at_s: float, gesture: Gesture) -> None:
        last = self._entries[-1] if self._entries else None
        if last and last.epoch == epoch and (both := _merged(last.gesture, gesture, at_s - last.at_s)):
            self._entries[-1] = _Entry(epoch, at_s, both)
            return
        self._entries.append(_Entry(epoch, at_s, gesture))
        if len(self._entries) > MOST_GESTURES:
            self._lost_through = max(self._lost_through, self._entries.popleft().epoch)

    def recount(self, epoch: int) -> Recounted:
        if epoch < self._first_epoch:
            return Recounted((), whole=False)
        gestures = tuple(entry.gesture for entry in self._entries if entry.epoch >= epoch)
        return Recounted(gestures, whole=epoch > self._lost_through)


def is_near(one: Point | None, other: Point | None) -> bool:
    return one is not None and other is not None and math.dist(one, other) <= _SLIP_PIXELS


def _merged(last: Gesture, new: Gesture, gap_s: float) -> Gesture | None:
    if last.action == new.action == "click" and gap_s <= _DOUBLE_CLICK_S:
        return replace(last, action="double_click") if is_near(last.coordinate, new.coordinate) else None
    repeats = (last.action, last.key) == (new.action, new.key) and new.action in ("type", "key", "scroll")
    corrects = last.action == "type" and new == _BACKSPACE
    return replace(last, count=last.count + 1) if repeats or corrects else None
