"""Notices that tasks have changed when the bus has lost the message, with one query for them all."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from deskhand.runtime.errors import Unavailable
from deskhand.store import listing
from deskhand.store.database import Database

_RECHECK_S = 0.75


class Versions:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._watched: dict[asyncio.Event, tuple[str, int]] = {}
        self._checking: asyncio.Task[None] | None = None

    @contextmanager
    def watching(self, task_id: str, version: int, changed: asyncio.Event) -> Iterator[None]:
        """Sets `changed` once the task is past `version`."""
        self._watched[changed] = task_id, version
        if self._checking is None or self._checking.done():
            self._checking = asyncio.create_task(self._check())
        try:
            yield
        finally:
            del self._watched[changed]

    async def _check(self) -> None:
        while self._watched:
            await asyncio.sleep(_RECHECK_S)
            with suppress(Unavailable):
                current = await listing.versions_of(
                    self._database, [*{id_ for id_, _ in self._watched.values()}]
                )
                for changed, (task_id, version) in self._watched.items():
                    if current.get(task_id, 0) > version:
                        changed.set()
