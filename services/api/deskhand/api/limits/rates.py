"""How often each caller may ask."""

import time
from collections import OrderedDict

from deskhand.api.limits.refusal import PastLimit
from deskhand.runtime.settings import variable

BURST_S = 20  # A caller may use this many seconds' worth at once.
_CALLERS_KEPT = 10_000


class Rates:
    def __init__(self, per_s: int) -> None:
        self._per_s = per_s
        self._paid_until: OrderedDict[str, float] = OrderedDict()

    def take(self, who: str) -> None:
        now = time.monotonic()
        paid_until = max(self._paid_until.get(who, now), now) + 1 / self._per_s
        if (early_s := paid_until - now - BURST_S) > 0:
            detail = (
                f"You are over {self._per_s} requests a second, and nothing was done. "
                f"Try again after Retry-After, or raise {variable('requests_per_s')}."
            )
            raise PastLimit(429, detail, early_s)
        self._paid_until[who] = paid_until
        self._paid_until.move_to_end(who)
        if len(self._paid_until) > _CALLERS_KEPT:
            self._paid_until.popitem(last=False)
