"""Bytebot's tables, read from one snapshot in a read-only transaction, a row at a time."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from typing import Literal

import psycopg
from msgspec import Struct
from psycopg import AsyncConnection, sql
from psycopg.conninfo import make_conninfo

from deskhand.bytebot.importing.address import Address
from deskhand.runtime.errors import SetupError
from deskhand.store.database import CONNECTING, Connection

Table = Literal["Task", "File", "Message", "Summary"]
Row = dict[str, str | None]  # Every value as text, so that none can fail to load.

MAX_ROW_BYTES = 64 * 2**20  # Bytebot takes no request over 50 MB.
# Early releases of Bytebot had no files, and fewer columns.
_NEEDED: dict[Table, tuple[str, ...]] = {
    "Task": ("id", "createdAt", "description", "status"),
    "File": ("id", "createdAt", "taskId", "name", "data"),
    "Message": ("id", "createdAt", "taskId", "role", "content"),
    "Summary": ("id", "createdAt", "taskId", "content"),
}
_OPTIONAL = (
    *("type", "priority", "control", "createdBy", "model", "error", "result", "summaryId", "parentId"),
    *("updatedAt", "scheduledFor", "queuedAt", "executedAt", "completedAt"),
)
_BEGIN = b"""
    BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
    SET LOCAL timezone = 'UTC'; SET LOCAL datestyle = 'ISO'; SET LOCAL idle_in_transaction_session_timeout = 0
"""
_COLUMNS = """
    SELECT relname::text, array_agg(attname::text) FROM pg_attribute
    JOIN pg_class ON pg_class.oid = attrelid JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE nspname = %s AND relname = ANY (%s) AND attnum > 0 GROUP BY relname
"""
# Bytebot has no index on "taskId", so a query for each task would read each table once for each task.
_ENTRIES = sql.SQL("""
    DECLARE entries NO SCROLL CURSOR FOR
    SELECT task, name, id, at::text FROM ({}) AS every (task, name, id, at, tie)
    ORDER BY task COLLATE "C", name <> 'Task', every.at, tie, id
""")
_ENTRIES_OF = sql.SQL("""SELECT {task}::text, {name}, id::text, "createdAt", {tie}::text FROM {table}""")
_ROW = sql.SQL("""
    SELECT bytes, {values} FROM {table}, LATERAL (SELECT {size} OFFSET 0) AS measured (bytes) WHERE id = %s
""")


class Damaged(ValueError):
    """Says what is wrong, to follow the name of a row or of a part of it."""


class Entry(Struct, frozen=True):
    task: str | None
    table: Table
    id: str
    at: datetime | None


class Source:
    def __init__(self, connection: Connection, schema: str, columns: dict[Table, list[str]]) -> None:
        self._connection, self._schema, self._columns = connection, schema, columns
        self._row_queries = {table: self._row_query(table) for table in columns}

    async def by_task(self) -> AsyncIterator[list[Entry]]:
        """The rows that name one task: its own first, if it has one, and the others oldest first."""
        selects = sql.SQL(" UNION ALL ").join(map(self._entries_of, self._columns))
        await self._connection.execute(_ENTRIES.format(selects))
        await self._connection.execute("SAVEPOINT reading")
        group: list[Entry] = []
        while rows := await (await self._connection.execute("FETCH 1000 FROM entries")).fetchall():
            for task, table, row_id, at in rows:
                if group and group[0].task != task:
                    yield group
                    group = []
                group.append(Entry(task, table, row_id, time_of(at)))
        if group:
            yield group

    async def row(self, entry: Entry) -> Row:
        try:
            cursor = await self._connection.execute(self._row_queries[entry.table], [entry.id])
        except (psycopg.DataError, psycopg.InternalError, psycopg.errors.ProgramLimitExceeded) as error:
            await self._connection.execute("ROLLBACK TO reading")
            raise Damaged(f"cannot be read: {error.diag.message_primary}") from None
        if (found := await cursor.fetchone()) is None:
            raise Damaged("cannot be found by its id")
        if found[0] > MAX_ROW_BYTES:
            raise Damaged(f"is over {MAX_ROW_BYTES >> 20} MB")
        return dict(zip(self._columns[entry.table], found[1:], strict=True))

    def _entries_of(self, table: Table) -> sql.Composed:
        return _ENTRIES_OF.format(
            task=sql.Identifier("id" if table == "Task" else "taskId"),
            name=table,
            tie=sql.Identifier("role") if table == "Message" else None,  # A call comes before its result.
            table=sql.Identifier(self._schema, table),
        )

    def _row_query(self, table: Table) -> sql.Composed:
        columns = [sql.Identifier(name) for name in self._columns[table]]
        size = sql.SQL("coalesce(octet_length({}::text), 0)::bigint")
        value = sql.SQL("CASE WHEN bytes <= {} THEN {}::text END")
        return _ROW.format(
            values=sql.SQL(", ").join(value.format(MAX_ROW_BYTES, each) for each in columns),
            table=sql.Identifier(self._schema, table),
            size=sql.SQL(" + ").join(map(size.format, columns)),
        )


@asynccontextmanager
async def open_source(address: Address) -> AsyncIterator[Source]:
    options = CONNECTING | address.options | {"client_encoding": "UTF8"}
    del options["autocommit"]
    try:
        connection = await AsyncConnection.connect(make_conninfo(**options), autocommit=True)
    except psycopg.Error as error:
        raise SetupError(
            f"Cannot reach Bytebot's database: {_cause(address, error)}. "
            "Check the URL, and give the host and port as this machine sees them."
        ) from None
    try:
        await connection.execute(_BEGIN, prepare=False)
        yield Source(connection, address.schema, await _columns_in(connection, address.schema))
    except psycopg.Error as error:
        if connection.info.transaction_status is psycopg.pq.TransactionStatus.INTRANS:
            raise  # It is not the source's.
        is_denied = isinstance(error, psycopg.errors.InsufficientPrivilege)
        fix = "Grant this role SELECT on its tables" if is_denied else "Run this again to bring the rest"
        raise SetupError(f"Cannot read Bytebot's database: {_cause(address, error)}. {fix}.") from None
    finally:
        await connection.close()


def time_of(text: str | None) -> datetime | None:
    """None also for one that no clock showed, such as `infinity`."""
    try:
        at = datetime.fromisoformat(text or "")
    except ValueError:
        return None
    return at.replace(tzinfo=UTC) if 1970 <= at.year <= 9000 else None


async def _columns_in(connection: Connection, schema: str) -> dict[Table, list[str]]:
    cursor = await connection.execute(_COLUMNS, [schema, [*_NEEDED]])
    found: dict[str, list[str]] = dict(await cursor.fetchall())
    for table, needed in _NEEDED.items():
        lacking = [name for name in needed if name not in found.get(table, ())]
        if lacking and (table in found or table != "File"):
            lack = f'its table "{table}" has no column "{lacking[0]}"'
            lack = lack if table in found else f'its schema {schema} has no table "{table}"'
            raise SetupError(
                f"That is not Bytebot's database: {lack}. Give Bytebot's DATABASE_URL, "
                "which usually ends in /bytebotdb, with ?schema= if it has that."
            )
    return {
        table: [name for name in (*needed, *_OPTIONAL) if name in found[table]]
        for table, needed in _NEEDED.items()
        if table in found
    }


def _cause(address: Address, error: psycopg.Error) -> str:
    return address.without_password(str(error).partition("\n")[0].rstrip("."))
