"""Waiting that a fence can end, and that a frozen sandbox does not use up."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from deskhand.desktopd.guest.wire import Failure, stop_requested

T = TypeVar("T")

_LONGEST_TICK_S = 0.25


def check_not_stopped() -> None:
    if stop_requested():
        raise Failure("Interrupted.")


def paced(items: Iterable[T], every_s: float) -> Iterator[T]:
    for item in items:
        check_not_stopped()
        yield item
        time.sleep(every_s)


def ticks(limit_s: float, every_s: float) -> Iterator[float]:
    """The time so far, until `limit_s`. An X call blocks through a freeze, and counts as one tick."""
    elapsed = 0.0
    while elapsed < limit_s:
        check_not_stopped()
        began = time.monotonic()
        yield elapsed
        time.sleep(every_s)
        elapsed += min(time.monotonic() - began, _LONGEST_TICK_S)
