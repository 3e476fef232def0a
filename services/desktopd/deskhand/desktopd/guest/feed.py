"""Passes what is printed on to desktopd as it comes, at a rate that cannot keep desktopd busy."""

import threading
import time
from collections import deque
from itertools import groupby

from .wire import announce

_PAUSE_S = 0.05
_WAITING_CHARACTERS = 128 * 1024


class Feed:
    def __init__(self) -> None:
        self._waiting: deque[tuple[str, str]] = deque()
        self._characters = 0
        self._skipped = False
        self._changing, self._sending, self._added = threading.Lock(), threading.Lock(), threading.Event()
        threading.Thread(target=self._keep_sending, daemon=True).start()

    def add(self, stream: str, text: str) -> None:
        """Never waits for desktopd: in a flood, the oldest text goes."""
        if not text:
            return
        with self._changing:
            self._waiting.append((stream, text))
            self._characters += len(text)
            while self._characters > _WAITING_CHARACTERS and len(self._waiting) > 1:
                self._characters -= len(self._waiting.popleft()[1])
                self._skipped = True
        self._added.set()

    def flush(self) -> None:
        with self._sending:
            with self._changing:
                pieces, skipped = self._waiting, self._skipped
                self._waiting, self._characters, self._skipped = deque(), 0, False
            if skipped:
                announce("skipped", "[… output too fast to show …]\n")
            for stream, run in groupby(pieces, key=lambda piece: piece[0]):
                announce(stream, "".join(text for _, text in run))

    def _keep_sending(self) -> None:
        while self._added.wait():
            self._added.clear()
            self.flush()
            time.sleep(_PAUSE_S)
