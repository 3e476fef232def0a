"""The database at one moment, for a backup. It reads the schema of any earlier release too."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import psycopg
from psycopg import sql

from deskhand.events.values import Blob
from deskhand.runtime.errors import SetupError, Unavailable
from deskhand.runtime.settings import Settings
from deskhand.store.blobs import Blobs
from deskhand.store.database import Connection, connect_once, open_database
from deskhand.store.migrations import applied_to, missing_from
from deskhand.store.objects import require_ours

# All else is a projection, or may be lost.
TABLES = {
    "events": (
        *("stream_kind", "stream_id", "version", "type", "schema_version"),
        *("at", "workspace", "actor", "cause", "data"),
    ),
    "secret_values": ("workspace", "name", "sites", "sealed"),
}
_BUCKETS = "0010_blob_places.sql"
_BEGIN = b"""
    SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;
    SET LOCAL DateStyle = ISO; SET LOCAL client_encoding = UTF8;
    SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0
"""
_BLOBS = """
    SELECT sha256, size FROM blobs
    WHERE sha256 > %s AND EXISTS (SELECT FROM blob_refs WHERE blob_refs.sha256 = blobs.sha256)
    ORDER BY sha256 LIMIT 1000
"""
_CHUNK = "SELECT bytes FROM blob_chunks WHERE sha256 = %s AND number = %s"
_HOMES = "SELECT DISTINCT machine FROM computers WHERE kind = 'persistent' AND NOT deleted"


class Snapshot:
    def __init__(self, connection: Connection, blobs: Blobs, migrations: set[str]) -> None:
        self._connection, self._blobs = connection, blobs
        self.migrations = tuple(sorted(migrations))

    async def tables(self) -> dict[str, tuple[str, ...]]:
        cursor = await self._connection.execute(
            "SELECT name FROM unnest(%s::text[]) AS name WHERE to_regclass(name) IS NOT NULL", [[*TABLES]]
        )
        return {name: TABLES[name] for (name,) in await cursor.fetchall()}

    async def copy(self, table: str, write: Callable[[memoryview], None]) -> int:
        """Returns the number of rows."""
        cursor = self._connection.cursor()
        async with cursor.copy(copy_statement(table, TABLES[table]) + sql.SQL(" TO STDOUT")) as rows:
            async for data in rows:
                write(memoryview(data))
        return cursor.rowcount

    async def blobs(self) -> AsyncIterator[Blob]:
        after = ""
        while rows := await (await self._connection.execute(_BLOBS, [after])).fetchall():
            for row in rows:
                yield Blob(*row)
            after = rows[-1][0]

    def read(self, blob: Blob) -> AsyncIterator[bytes]:
        return self._blobs.stream(blob) if _BUCKETS in self.migrations else self._read_chunks(blob)

    async def machines_with_homes(self) -> set[str]:
        return {machine for (machine,) in await (await self._connection.execute(_HOMES)).fetchall()}

    async def _read_chunks(self, blob: Blob) -> AsyncIterator[bytes]:
        number = 0
        while row := await (
            await self._connection.execute(_CHUNK, [blob.sha256, number], binary=True)
        ).fetchone():
            yield row[0]
            number += 1


def copy_statement(table: str, columns: tuple[str, ...]) -> sql.Composed:
    return sql.SQL("COPY {} ({})").format(
        sql.Identifier(table), sql.SQL(", ").join(map(sql.Identifier, columns))
    )


@asynccontextmanager
async def open_snapshot(settings: Settings) -> AsyncIterator[Snapshot]:
    async with (
        connect_once(settings.database_url or "", "DESKHAND_DATABASE_URL") as connection,
        open_database(settings.database_url, patient=False, settings=settings) as database,
    ):
        if not (applied := await applied_to(connection)):
            raise SetupError("The database holds no deskhand. Check DESKHAND_DATABASE_URL.")
        if _BUCKETS in applied and (bucket := Blobs(database).bucket):
            await require_ours(database, bucket)  # Or every blob in it would be saved as lost.
        try:
            async with connection.transaction():
                await connection.execute(_BEGIN, prepare=False)
                await missing_from(connection)
                yield Snapshot(
                    connection, Blobs(database.pinned_to(connection)), await applied_to(connection)
                )
        except psycopg.OperationalError as error:
            raise Unavailable(f"No backup was made. Postgres: {error}") from None
