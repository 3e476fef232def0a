"""After SIGTERM a service takes no new work, and stops once what it has in hand is done."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager


class Drain:
    def __init__(self) -> None:
        self._in_hand = 0
        self._done: asyncio.Event | None = None

    @property
    def has_begun(self) -> bool:
        return self._done is not None

    @contextmanager
    def holding(self) -> Iterator[None]:
        """The process does not stop while this lasts, unless its time to drain runs out."""
        self._in_hand += 1
        try:
            yield
        finally:
            self._in_hand -= 1
            if self._done and not self._in_hand:
                self._done.set()

    async def run(self) -> None:
        self._done = asyncio.Event()
        if self._in_hand:
            await self._done.wait()


DRAIN = Drain()  # Like the signal, it belongs to the whole process.
