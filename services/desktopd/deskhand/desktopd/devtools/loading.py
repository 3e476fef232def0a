"""Whether a tab is loading something that is worth waiting for. Times are monotonic seconds."""

import re
from collections import Counter
from dataclasses import dataclass

_NAVIGATION_S = 10.0
_REQUEST_S = 3.0  # One that takes longer may be a long poll.
_PROMPTED_S = 2.0  # One that starts later than this after an input or a new page is the page's own business.
_PAINT_S = 0.1
_POLL_REPEATS = 2
_NEVER_AWAITED = {"EventSource", "WebSocket", "Media", "Ping", "Prefetch", "Preflight", "CSPViolationReport"}
_LONG_AGO = float("-inf")


@dataclass(frozen=True)
class _Request:
    began_at: float
    likeness: int
    is_awaited: bool


def likeness_of(url: str, body: str) -> int:
    """Polls differ only in a counter or a time."""
    path, _, query = url.partition("?")
    return hash((path, re.sub(r"\d+", "", query + body)))


class Loading:
    def __init__(self) -> None:
        self.navigating_since: float | None = None
        self._requests: dict[str, _Request] = {}
        self._repeats: Counter[int] = Counter()
        self._prompted_at = self._ended_at = _LONG_AGO

    def is_busy(self, now: float) -> bool:
        """True also just after a load, when its effect may not be on the screen yet."""
        if self.navigating_since is not None and now - self.navigating_since < _NAVIGATION_S:
            return True
        young = (each for each in self._requests.values() if now - each.began_at < _REQUEST_S)
        return now - self._ended_at < _PAINT_S or any(each.is_awaited for each in young)

    def begin_input(self) -> None:
        self._prompted_at = float("inf")
        # What an input asks for again is no poll, but a poll stays one.
        self._repeats = Counter({key: n for key, n in self._repeats.items() if n >= _POLL_REPEATS})

    def end_input(self, now: float) -> None:
        self._prompted_at = now

    def begin_navigation(self, now: float) -> None:
        self.navigating_since = self._prompted_at = now

    def replace_page(self, now: float) -> None:
        self._requests.clear()
        self._repeats.clear()
        self._prompted_at = now

    def end_navigation(self, now: float) -> None:
        if self.navigating_since is not None:
            self.navigating_since, self._prompted_at, self._ended_at = None, now, now

    def begin_request(self, now: float, request_id: str, kind: str, url: str, body: str) -> None:
        is_prompted = self.navigating_since is not None or now - self._prompted_at < _PROMPTED_S
        if kind in _NEVER_AWAITED or not is_prompted:
            return
        likeness = likeness_of(url, body)
        self._requests = {
            key: each for key, each in self._requests.items() if now - each.began_at < _REQUEST_S
        }
        self._requests[request_id] = _Request(now, likeness, self._repeats[likeness] < _POLL_REPEATS)

    def end_request(self, now: float, request_id: str) -> None:
        if request := self._requests.pop(request_id, None):
            # Those that were in flight together are a batch, and count once.
            self._repeats[request.likeness] += all(
                e.likeness != request.likeness for e in self._requests.values()
            )
            if request.is_awaited:
                self._ended_at = now
