"""Something scarce, of which each caller may hold only so much."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager


class Shares:
    def __init__(self, each: int, in_all: int) -> None:
        self.each, self.in_all, self.held = each, in_all, 0
        self._held_by = Counter[str]()
        self._freed = asyncio.Event()

    def is_within_share(self, who: str, amount: int = 1) -> bool:
        return self._held_by[who] + amount <= self.each

    def has_room(self, who: str, amount: int = 1) -> bool:
        return self.is_within_share(who, amount) and self.held + amount <= self.in_all

    async def until_room(self, who: str, amount: int) -> None:
        while not self.has_room(who, amount):
            self._freed.clear()
            await self._freed.wait()

    @contextmanager
    def holding(self, who: str, amount: int = 1) -> Iterator[None]:
        self.held += amount
        self._held_by[who] += amount
        try:
            yield
        finally:
            self.held -= amount
            self._held_by[who] -= amount
            if not self._held_by[who]:
                del self._held_by[who]
            self._freed.set()
