"""What one command prints, in bounded memory."""

import os
import secrets
import threading
from collections import deque

_KEPT_BYTES = 256 * 1024  # Of the start, and again of the end.
_READ_BYTES = 2**20  # All that a pipe can hold, so that no read cuts the end mark in two.
_UNSEEN_CHUNKS = 64
_UNSEEN_CHUNK_BYTES = 8 * 1024


class Printed:
    """Pipes of its own, so that what a background job prints later reaches no other command."""

    def __init__(self) -> None:
        self._end_mark = secrets.token_bytes(16)
        self._head, self._tail, self._size = b"", b"", 0
        self._unseen: deque[tuple[str, bytes]] = deque(maxlen=_UNSEEN_CHUNKS)
        self._keeping, self._drained = threading.Lock(), threading.Semaphore(0)
        self.stdout, self.stderr = self._pipe("stdout"), self._pipe("stderr")

    def take_unseen(self) -> list[tuple[str, bytes]]:
        """For those who watch, who miss part of a flood."""
        with self._keeping:
            unseen = list(self._unseen)
            self._unseen.clear()
        return unseen

    def finish(self) -> bytes:
        # A background job may hold the pipes open for good, so their end cannot be waited for.
        for fd in (self.stdout, self.stderr):
            os.write(fd, self._end_mark)
            os.close(fd)
            self._drained.acquire()
        missing = self._size - len(self._head) - len(self._tail)
        return self._head + (f"\n[… {missing} bytes left out …]\n".encode() if missing else b"") + self._tail

    def _pipe(self, stream: str) -> int:
        reading, writing = os.pipe()
        threading.Thread(target=self._read, args=(stream, reading), daemon=True).start()
        return writing

    def _read(self, stream: str, fd: int) -> None:
        ended = b""
        while not ended:
            data, ended, _ = os.read(fd, _READ_BYTES).partition(self._end_mark)
            if data:
                self._keep(stream, data)
        self._drained.release()
        while os.read(fd, _READ_BYTES):  # A background job would block on a full pipe.
            pass
        os.close(fd)

    def _keep(self, stream: str, data: bytes) -> None:
        with self._keeping:
            room = _KEPT_BYTES - len(self._head)
            self._head, self._tail = self._head + data[:room], (self._tail + data[room:])[-_KEPT_BYTES:]
            self._size += len(data)
            for start in range(0, len(data), _UNSEEN_CHUNK_BYTES):
                self._unseen.append((stream, data[start : start + _UNSEEN_CHUNK_BYTES]))
