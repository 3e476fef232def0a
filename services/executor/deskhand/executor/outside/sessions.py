"""The executor's open connections. Each belongs to one task, so no two tasks share a server's state."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from deskhand.bus.tool_lists import LISTING_S
from deskhand.events.envelope import NewerEvent
from deskhand.events.team.servers import Connection, Server
from deskhand.runtime.errors import Unavailable
from deskhand.store import vault
from deskhand.store.database import Database
from deskhand.tools.names import PYTHON
from deskhand.tools.outside.values import Listed, Unusable
from deskhand.worker.tasks import Tasks

if TYPE_CHECKING:
    from deskhand.tools.outside.session import Session

_IDLE_S, _IDLE_WITHOUT_TASK_S, _SWEEP_S = 600.0, 15.0, 2.0
_LEAST_START_S, _RECHECK_S = 20.0, 10.0


class Key(NamedTuple):
    server: str
    task: str | None = None
    inquiry: str = ""  # What keeps apart those of no task.


class _Kept(NamedTuple):
    session: "Session"
    connection: Connection


class Sessions:
    def __init__(self) -> None:
        self._kept: dict[Key, _Kept] = {}
        self._used_at: dict[Key, float] = {}
        self._users: Counter[Key] = Counter()
        self._closing: set[asyncio.Task[None]] = set()

    async def reach(self, database: Database, key: Key, server: Server) -> tuple["Session", list[Listed]]:
        """A session that has just answered, and its tools. Raises `Unusable`."""
        connection = await _with_secrets(database, server)
        # The import takes a second, in which other tasks must go on.
        module = await asyncio.to_thread(import_module, "deskhand.tools.outside.session")
        with self.using(key):
            if (kept := self._kept.get(key)) and kept.connection == connection:
                with suppress(Unusable):  # It has died since, which a new one may mend.
                    return kept.session, await kept.session.tools(_RECHECK_S)
            self.close(key)
            session: Session = module.Session(connection)
            self._kept[key] = _Kept(session, connection)
            try:
                return session, await session.tools(
                    min(max(server.timeout_s, _LEAST_START_S), LISTING_S - _RECHECK_S)
                )
            except Unusable:
                self.close(key)
                raise

    @contextmanager
    def using(self, key: Key) -> Iterator[None]:
        self._users[key] += 1
        try:
            yield
        finally:
            self._users -= Counter([key])
            if key in self._kept:
                self._used_at[key] = time.monotonic()

    def close(self, key: Key) -> None:
        """Nobody waits for it, since a program may take seconds to end."""
        self._used_at.pop(key, None)
        if kept := self._kept.pop(key, None):
            closing = asyncio.create_task(kept.session.close())
            self._closing.add(closing)
            closing.add_done_callback(self._closing.discard)

    async def keep_tidy(self, tasks: Tasks) -> None:
        try:
            while True:
                await asyncio.sleep(_SWEEP_S)
                for key in [*self._kept]:
                    with suppress(Unavailable, NewerEvent):
                        if await self._is_done_with(tasks, key) and key not in self._users:
                            self.close(key)
        finally:
            for key in [*self._kept]:
                self.close(key)
            await asyncio.gather(*self._closing)

    async def _is_done_with(self, tasks: Tasks, key: Key) -> bool:
        if key.task and (await tasks.load(key.task)).status.ended:
            return True
        return time.monotonic() - self._used_at.get(key, 0) > (_IDLE_S if key.task else _IDLE_WITHOUT_TASK_S)


async def _with_secrets(database: Database, server: Server) -> Connection:
    """They come from the server's own workspace, so no other's admin can steer a shared one."""
    connection = server.connection
    if server.id == PYTHON:
        return connection

    async def filled(texts: dict[str, str]) -> dict[str, str]:
        return await vault.filled(database, server.workspace, texts) if texts else texts

    try:
        args = await filled({str(index): arg for index, arg in enumerate(connection.args)})
        url = await filled({"url": connection.url} if connection.url else {})
        env, headers = await filled(connection.env), await filled(connection.headers)
    except vault.Unusable as error:
        raise Unusable("it lacks a secret that it needs", str(error)) from None
    return replace(connection, args=tuple(args.values()), url=url.get("url"), env=env, headers=headers)


SESSIONS = Sessions()
