"""What one command prints, in bounded memory."""

import fcntl
import os
import threading
from contextlib import suppress
from pathlib import Path

_KEPT_BYTES = 64 * 1024
_SHOWN_BYTES = 7_500


class Output:
    """A named pipe of its own, so that what a background job prints later reaches no other command."""

    def __init__(self, path: Path) -> None:
        os.mkfifo(path)
        self.path = path
        self.fd = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        self._held_open = os.open(path, os.O_WRONLY)
        self._head = self._tail = b""
        self._size = 0

    def read(self) -> None:
        """Take all that the pipe holds just now."""
        with suppress(BlockingIOError):
            data = os.read(self.fd, fcntl.fcntl(self.fd, fcntl.F_GETPIPE_SZ))
            room = _KEPT_BYTES - len(self._head)
            self._head += data[:room]
            self._tail = (self._tail + data[room:])[-_KEPT_BYTES:]
            self._size += len(data)

    def finish(self) -> str:
        self.read()
        self.path.unlink(missing_ok=True)
        os.close(self._held_open)
        threading.Thread(target=self._discard_the_rest, daemon=True).start()
        kept = self._head + self._tail
        if self._size > len(kept):
            gap = f"\n[… {self._size - 2 * _SHOWN_BYTES} bytes left out …]\n".encode()
            kept = kept[:_SHOWN_BYTES] + gap + kept[-_SHOWN_BYTES:]
        return kept.decode(errors="replace")

    def _discard_the_rest(self) -> None:
        # A background job would block on a full pipe, and die on a closed one.
        os.set_blocking(self.fd, True)
        while os.read(self.fd, _KEPT_BYTES):
            pass
        os.close(self.fd)
