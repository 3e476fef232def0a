"""A pool that rides out a restart of Postgres."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

import psycopg
import structlog
from psycopg import AsyncConnection
from psycopg_pool import AsyncConnectionPool, PoolTimeout

from deskhand.runtime.errors import SetupError, Unavailable
from deskhand.runtime.settings import Settings
from deskhand.store.release import OUTDATED, introduce

T = TypeVar("T")
Row = tuple[Any, ...]
Connection = AsyncConnection[Row]

# A full disk is among the first. The second is a server that has been demoted, or has run out of room.
OUTAGES = (
    psycopg.OperationalError,
    psycopg.errors.ReadOnlySqlTransaction,
    psycopg.errors.IdleInTransactionSessionTimeout,
)
# A host that vanishes closes no connection. Without probes, a query that it had taken would wait for hours.
CONNECTING: dict[str, Any] = {
    "autocommit": True,
    "connect_timeout": 5,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 5,
    "tcp_user_timeout": 15_000,
}

_POOL_SIZE = 8
_RETRY_S = 0.25
# Postgres ends the session of a holder that is frozen, so that the others can go on.
_LOCK = "SELECT pg_advisory_lock{}(hashtext(%s)), set_config('idle_session_timeout', '10s', false)"
_BRIEFLY = b"SET LOCAL idle_in_transaction_session_timeout = '10s'"
_UNLOCK = "SELECT pg_advisory_unlock_all(), set_config('idle_session_timeout', '0', false)"

log = structlog.get_logger()


class Shared(str):
    """The name of a lock, for holders who keep out only those that take it plainly."""


class Database:
    """Each call is one transaction, and must be safe to repeat: a commit that failed may have landed."""

    def __init__(
        self,
        url: str,
        pool: AsyncConnectionPool[Connection],
        patient: bool,
        pinned: Connection | None = None,
        settings: Settings | None = None,
    ) -> None:
        self.url = url
        self.settings = settings  # They say where the secrets' key is. None is the process's own.
        self._pool = pool
        self.patient = patient
        self._pinned = pinned

    async def query(self, sql: str, params: Mapping[str, object] | None = None) -> list[Row]:
        async def execute(connection: Connection) -> list[Row]:
            cursor = await connection.execute(sql.encode(), params, binary=True)
            return await cursor.fetchall() if cursor.rownumber is not None else []

        return await self.run(execute)

    async def run(self, use: Callable[[Connection], Awaitable[T]]) -> T:
        failures = 0
        while True:
            try:
                if self._pinned:
                    return await use(self._pinned)
                async with self._pool.connection() as connection:
                    return await use(connection)
            except OUTAGES as error:
                failures += 1
                if isinstance(error, psycopg.errors.ReadOnlySqlTransaction):
                    await self._pool.drain()  # New sessions may find a server that takes writes.
                is_out = failures > 1 or self._cannot_connect(error)
                if self._pinned or (is_out and not self.patient) or _is_about_the_data(error):
                    raise _explained(error) from error
                if failures == 2:
                    log.warning("database_unavailable", error=str(error))
                await self._pool.check()
                await asyncio.sleep(_RETRY_S if failures > 1 else 0)
            except psycopg.DatabaseError as error:
                if error.sqlstate == OUTDATED:
                    raise Unavailable(error.diag.message_primary) from None
                raise

    @property
    def is_pinned(self) -> bool:
        return self._pinned is not None

    def _cannot_connect(self, error: psycopg.Error) -> bool:
        """Rather than being too busy, which is worth a second wait."""
        return isinstance(error, PoolTimeout) and self._pool.get_stats()["pool_size"] < self._pool.max_size

    def impatient(self) -> "Database":
        return Database(self.url, self._pool, patient=False, settings=self.settings)

    def pinned_to(self, connection: Connection) -> "Database":
        return Database(self.url, self._pool, patient=False, pinned=connection, settings=self.settings)

    @asynccontextmanager
    async def locked(self, *names: str) -> AsyncIterator["Database"]:
        """A view whose every statement runs on the session that holds the locks, or not at all."""
        try:
            async with self._pool.connection() as connection:
                try:
                    for name in names:
                        sql = _LOCK.format("_shared" if isinstance(name, Shared) else "")
                        await connection.execute(sql.encode(), [name])
                    yield self.pinned_to(connection)
                finally:
                    with suppress(psycopg.OperationalError):
                        await connection.execute(_UNLOCK)
        except OUTAGES as error:
            await self._pool.check()
            raise _explained(error) from error


@asynccontextmanager
async def brief_transaction(connection: Connection) -> AsyncIterator[None]:
    """A service that is frozen or cut off in the middle of it does not keep its locks."""
    async with connection.transaction():
        await connection.execute(_BRIEFLY)
        yield


def _is_about_the_data(error: psycopg.Error) -> bool:
    return (error.sqlstate or "").startswith("54")  # Past a limit of Postgres: waiting will not help.


def _explained(error: psycopg.Error) -> Exception:
    return ValueError(str(error)) if _is_about_the_data(error) else Unavailable(f"Postgres: {error}")


@asynccontextmanager
async def open_database(
    url: str | None, *, patient: bool, settings: Settings | None = None
) -> AsyncIterator[Database]:
    """A patient one waits out any outage, so that a paid reply is kept. Another raises `Unavailable`."""
    if not url:
        raise SetupError("No database is set. Set DESKHAND_DATABASE_URL, or start one with `deskhand up`.")
    pool = AsyncConnectionPool[Connection](
        url,
        min_size=1,
        max_size=_POOL_SIZE,
        timeout=2,
        reconnect_timeout=1,  # Its own back-off would grow to minutes; the next query asks again.
        kwargs=CONNECTING | {"prepare_threshold": 1},
        configure=introduce,
        open=False,
    )
    async with pool:
        yield Database(url, pool, patient, settings=settings)


@asynccontextmanager
async def connect_once(url: str, setting: str) -> AsyncIterator[Connection]:
    try:
        connection = await AsyncConnection.connect(url, **CONNECTING)
    except psycopg.ProgrammingError:
        raise SetupError(f"{setting} is not a URL like postgresql://user:password@host/database.") from None
    except psycopg.OperationalError as error:
        cause = str(error).splitlines()[0]
        raise SetupError(f"Cannot reach Postgres: {cause}. Check {setting}.") from None
    async with connection:
        await introduce(connection)
        yield connection
