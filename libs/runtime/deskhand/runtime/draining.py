"""After SIGTERM a service takes no new work, and stops once what it has in hand is done."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Drain:
    def __init__(self) -> None:
        self._in_hand = 0
        self._done: asyncio.Event | None = None
        self._to_call: set[Callable[[], object]] = set()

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

    @contextmanager
    def calling(self, callback: Callable[[], object]) -> Iterator[None]:
        """When draining begins, or at once if it has."""
        if self.has_begun:
            callback()
        self._to_call.add(callback)
        try:
            yield
        finally:
            self._to_call.discard(callback)

    async def beginning(self) -> None:
        begun = asyncio.Event()
        with self.calling(begun.set):
            await begun.wait()

    async def run(self) -> None:
        self._done = asyncio.Event()
        for callback in [*self._to_call]:
            callback()
        while self._in_hand:
            await self._done.wait()
            self._done.clear()


DRAIN = Drain()  # Like the signal, it belongs to the whole process.
