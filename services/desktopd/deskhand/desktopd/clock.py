"""Time as the sandboxes live it: it stands still while the machine's leases are not renewed."""

import asyncio
import time


class Clock:
    """It starts frozen, since the computers on disk may have been given away meanwhile."""

    def __init__(self) -> None:
        self._frozen, self._thawed = asyncio.Event(), asyncio.Event()
        self._frozen.set()
        self._lived_s, self._thawed_at = 0.0, 0.0

    @property
    def is_frozen(self) -> bool:
        return self._frozen.is_set()

    def freeze(self) -> None:
        self._lived_s = self.now
        self._thawed.clear()
        self._frozen.set()

    def thaw(self) -> None:
        if self.is_frozen:
            self._thawed_at = time.monotonic()
            self._frozen.clear()
            self._thawed.set()

    async def until_frozen(self) -> None:
        await self._frozen.wait()

    async def until_thawed(self) -> None:
        while self.is_frozen:
            await self._thawed.wait()

    async def sleep(self, duration_s: float) -> None:
        end = self.now + duration_s
        while (left_s := end - self.now) > 0:
            await asyncio.sleep(left_s)
            await self.until_thawed()

    async def wait(self, limit_s: float, *events: asyncio.Event) -> None:
        """Until one of `events` is set, or `limit_s` has been lived."""
        waits = [asyncio.ensure_future(each) for each in (self.sleep(limit_s), *(e.wait() for e in events))]
        try:
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for each in waits:
                each.cancel()

    @property
    def now(self) -> float:
        return self._lived_s + (0 if self.is_frozen else time.monotonic() - self._thawed_at)
