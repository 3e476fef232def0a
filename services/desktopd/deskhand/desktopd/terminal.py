"""What a desktop's commands print, for those who watch."""

import asyncio
import codecs
import secrets
from collections import deque
from collections.abc import Iterable

from deskhand.bus.views import Printed
from deskhand.events.desk import SecretValue
from deskhand.runtime.masking import NO_MASK, Flow, mask_for

_BACKLOG_CHARACTERS = 256 * 1024
_BACKLOG_PIECES = 2000
_PIECE_BYTES = 4096  # So that a piece fits into one message of a tunnel, whatever it holds.


class Terminal:
    """One backlog, in which each viewer keeps its own place. A slow one misses what has left it."""

    def __init__(self) -> None:
        self._name = secrets.token_hex(4)  # A place in an earlier boot's terminal means nothing here.
        self._pieces: deque[Printed] = deque()
        self._count = self._characters = 0
        self._decoders: dict[str, codecs.IncrementalDecoder] = {}
        self.grown = asyncio.Event()  # Replaced each time that it is set.
        self._known: set[tuple[str, str]] = set()
        self._flows = {stream: Flow(NO_MASK) for stream in ("stdout", "stderr")}
        self.mask = NO_MASK

    def learn(self, secrets: Iterable[SecretValue]) -> None:
        """Earlier values stay masked, since a program that is still running may have them."""
        self._known.update((each.name, each.value) for each in secrets)
        self.mask = mask_for(tuple(sorted(self._known)))
        for flow in self._flows.values():
            flow.mask = self.mask

    def write(self, stream: str, data: bytes) -> None:
        """`stream` is "command", "stdout", "stderr" or "skipped". Never waits for a viewer."""
        if stream == "skipped":
            for name, flow in self._flows.items():
                self._show(name, flow.skip())
        self._show(stream, self._flows[stream].feed(data) if stream in self._flows else self.mask.data(data))

    def flush(self) -> None:
        """A command has ended, so what looked like the start of a secret was not."""
        for name, flow in self._flows.items():
            self._show(name, flow.flush())

    def _show(self, stream: str, data: bytes) -> None:
        decoder = self._decoders.setdefault(stream, codecs.getincrementaldecoder("utf-8")("replace"))
        for start in range(0, len(data), _PIECE_BYTES):
            if text := decoder.decode(data[start : start + _PIECE_BYTES]):
                self._count += 1
                self._characters += len(text)
                self._pieces.append(Printed(f"{self._name}-{self._count}", stream, text))
        while self._characters > _BACKLOG_CHARACTERS or len(self._pieces) > _BACKLOG_PIECES:
            self._characters -= len(self._pieces.popleft().text)
        self.grown.set()
        self.grown = asyncio.Event()

    def next_after(self, last_id: str) -> Printed | None:
        name, _, number = last_id.partition("-")
        seen = int(number) if name == self._name and number.isdecimal() else 0
        gone = self._count - len(self._pieces)
        if seen < gone:
            return Printed(f"{self._name}-{gone}", "skipped", "[… earlier output left out …]\n")
        return self._pieces[seen - gone] if seen < self._count else None
