"""What one command prints on one stream, in bounded memory."""

import codecs
import os
import secrets
import threading

from deskhand.desktopd.guest.feed import Feed

_START_BYTES = 16_000_000
_END_BYTES = 64 * 1024
_READ_BYTES = 2**20  # All that a pipe can hold, so that no read cuts the end mark in two.


class Printed:
    """A pipe of its own, so that what a background job prints later reaches no other command."""

    def __init__(self, stream: str, feed: Feed) -> None:
        self._stream, self._feed = stream, feed
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._end_mark, self._drained = secrets.token_bytes(16), threading.Event()
        self._start, self._end, self.size = bytearray(), b"", 0
        self._reading, self.fd = os.pipe()
        threading.Thread(target=self._read, daemon=True).start()

    def finish(self) -> dict[str, object]:
        # A background job may hold the pipe open for good, so its end cannot be waited for.
        os.write(self.fd, self._end_mark)
        os.close(self.fd)
        self._drained.wait()
        kept, self._start = self._start, bytearray()
        if lost := self.size - len(kept) - len(self._end):
            kept += f"\n[… {lost} bytes left out …]\n".encode()
        return {"kept": kept + self._end, "size": self.size, "lost": lost}

    def _read(self) -> None:
        ended = later = b""
        while not ended:
            data, ended, later = os.read(self._reading, _READ_BYTES).partition(self._end_mark)
            self._keep(data)
            self._show(data)
        self._drained.set()
        self._show(later)
        while later := os.read(self._reading, _READ_BYTES):  # A background job would block on a full pipe.
            self._show(later)
        os.close(self._reading)

    def _keep(self, data: bytes) -> None:
        room = _START_BYTES - len(self._start)
        self._start += data[:room]
        self._end = (self._end + data[room:])[-_END_BYTES:]
        self.size += len(data)

    def _show(self, data: bytes) -> None:
        self._feed.add(self._stream, self._decoder.decode(data))
