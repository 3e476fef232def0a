"""Where words go: a bounded log file for each child, and notices for the person."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

MAX_LOG_BYTES = 5_000_000
_LAST_BYTES = 6000


class LogFile:
    """A child writes to the file itself, so a busy supervisor can never stall it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._run_start = 0

    def begin_run(self) -> BinaryIO:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.trim()
        self._run_start = self._size()
        return self.path.open("ab")

    def trim(self) -> None:
        """Move a full log to `NAME.log.1`. It is copied, because its writer keeps it open."""
        if self._size() > MAX_LOG_BYTES:
            with suppress(OSError):  # On a full disk, emptying the log still helps.
                shutil.copyfile(self.path, f"{self.path}.1")
            os.truncate(self.path, 0)
            self._run_start = 0

    def last_words(self, lines: int = 12) -> str:
        """The end of what the latest run wrote."""
        with suppress(FileNotFoundError), self.path.open("rb") as file:
            file.seek(max(self._run_start, self._size() - _LAST_BYTES))
            return "\n".join(file.read().decode(errors="replace").splitlines()[-lines:])
        return ""

    def _size(self) -> int:
        try:
            return self.path.stat().st_size
        except FileNotFoundError:
            return 0


def notice(text: str) -> None:
    with suppress(OSError):  # A closed terminal must not cut a shutdown short.
        print(text, file=sys.stderr, flush=True)
