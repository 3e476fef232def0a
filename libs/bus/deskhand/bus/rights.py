"""Word that somebody's rights have changed. It only wakes a check: the facts come from the database."""

import asyncio
from contextlib import suppress

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg

_SUBJECT = "rights.changed"
_RECHECK_S = 2.0  # For a word that the bus has lost, or that nobody sent.


class RightsNews:
    def __init__(self, bus: Client) -> None:
        self._bus = bus
        self._next = asyncio.Event()

    async def listen(self) -> None:
        await self._bus.subscribe(_SUBJECT, cb=self._hear)

    async def tell(self) -> None:
        await self._hear(None)
        with suppress(nats.errors.Error):
            await self._bus.publish(_SUBJECT)

    def mark(self) -> asyncio.Event:
        """Taken before a check, so that `after` misses nothing that happens during it."""
        return self._next

    async def after(self, mark: asyncio.Event) -> asyncio.Event:
        """Waits until it is time to check again, and gives the next mark."""
        with suppress(TimeoutError):
            await asyncio.wait_for(mark.wait(), _RECHECK_S)
        return self._next

    async def _hear(self, _: Msg | None) -> None:
        heard, self._next = self._next, asyncio.Event()
        heard.set()
