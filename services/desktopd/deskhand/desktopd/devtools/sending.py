"""Whether a tab has sent a request that may change something, leaving out the page's own polls."""

from deskhand.desktopd.devtools.loading import likeness_of

_HARMLESS_METHODS = {"GET", "HEAD", "OPTIONS"}
_REPORTS = {"Ping", "CSPViolationReport"}
_POLL_REPEATS, _POLL_S = 3, 2.0
_MOST_KINDS = 500


class Sending:
    """A poll is what keeps repeating with no input between. A burst of like requests is none."""

    def __init__(self) -> None:
        self._untold: set[int] = set()
        self._runs: dict[int, tuple[float, int]] = {}  # Since the last input: when each began, and how many.
        self._polls: set[int] = set()

    def begin_input(self) -> None:
        self._runs.clear()

    def hear(self, now: float, method: str, kind: str, url: str, body: str) -> None:
        if method in _HARMLESS_METHODS or kind in _REPORTS:
            return
        if max(map(len, (self._untold, self._runs, self._polls))) >= _MOST_KINDS:
            self._untold, self._runs, self._polls = set(), {}, set()
        likeness = likeness_of(url, body)
        if likeness not in self._polls:
            self._untold.add(likeness)
            began_at, count = self._runs.get(likeness, (now, 0))
            self._runs[likeness] = began_at, count + 1
            if count + 1 >= _POLL_REPEATS and now - began_at >= _POLL_S:
                self._polls.add(likeness)

    def take(self) -> bool:
        """Since this was last asked."""
        untold, self._untold = self._untold, set()
        return bool(untold)
