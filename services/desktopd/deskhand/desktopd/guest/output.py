"""What one command prints on one stream, in bounded memory."""

import codecs
import fcntl
import os
import threading
from base64 import b64encode
from contextlib import suppress
from pathlib import Path

from .feed import Feed

_START_BYTES = 16_000_000
_END_BYTES = 64 * 1024


class Output:
    """A named pipe of its own, so that what a background job prints later reaches no other command."""

    def __init__(self, path: Path, stream: str, feed: Feed) -> None:
        os.mkfifo(path)
        self.path, self._stream, self._feed = path, stream, feed
        self.fd = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        self._held_open = os.open(path, os.O_WRONLY)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._start, self._end = bytearray(), b""
        self.size = 0

    def read(self) -> None:
        """Take all that the pipe holds just now."""
        with suppress(BlockingIOError):
            data = self._take()
            room = _START_BYTES - len(self._start)
            self._start += data[:room]
            self._end = (self._end + data[room:])[-_END_BYTES:]
            self.size += len(data)

    def finish(self) -> dict[str, object]:
        self.read()
        self.path.unlink(missing_ok=True)
        os.close(self._held_open)
        threading.Thread(target=self._show_the_rest, daemon=True).start()
        kept, self._start = self._start, bytearray()
        if lost := self.size - len(kept) - len(self._end):
            kept += f"\n[… {lost} bytes left out …]\n".encode()
        return {"kept": b64encode(kept + self._end).decode(), "size": self.size, "lost": lost}

    def _take(self) -> bytes:
        data = os.read(self.fd, fcntl.fcntl(self.fd, fcntl.F_GETPIPE_SZ))
        self._feed.add(self._stream, self._decoder.decode(data, final=not data))
        return data

    def _show_the_rest(self) -> None:
        # A background job would block on a full pipe, and die on a closed one.
        os.set_blocking(self.fd, True)
        while self._take():
            pass
        os.close(self.fd)
