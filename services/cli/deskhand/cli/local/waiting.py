"""Waiting for a condition that nothing announces, such as a port opening."""

import time
from collections.abc import Callable

POLL_S = 0.02


def holds_within(timeout_s: float, condition: Callable[[], object], poll_s: float = POLL_S) -> bool:
    deadline = time.monotonic() + timeout_s
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(poll_s)
    return True
