"""Fills an empty database from a backup, in one transaction, and puts on hold whatever would act by itself.

The world has gone on since the backup, and nothing says how far.
"""

import tempfile
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from datetime import UTC, datetime

import psycopg
from msgspec import Struct
from msgspec.structs import replace
from psycopg import sql

from deskhand.events.commands import Cancel, Command, Create, Restore
from deskhand.events.decide import decide, stamp
from deskhand.events.envelope import NewerEvent
from deskhand.events.evolve import fold
from deskhand.events.fleet import ComputerRestored
from deskhand.events.task import Task
from deskhand.events.team.batches import BATCHES, RETRIED, Batch, BatchEvent, BatchRestored
from deskhand.events.team.decide_batches import ending_of
from deskhand.events.team.schedules import SCHEDULES, RunSettled, Schedule, ScheduleEvent, SchedulePaused
from deskhand.events.values import OWNER, Blob
from deskhand.runtime.errors import SetupError, Unavailable
from deskhand.runtime.settings import Settings
from deskhand.store import batches, fleet, ledger, log, records, schedules
from deskhand.store.blobs import Blobs
from deskhand.store.database import Connection, Database, connect_once, open_database
from deskhand.store.migrations import applied_to, migrate
from deskhand.store.rebuild import rebuild
from deskhand.store.snapshot import TABLES, copy_statement
from deskhand.store.users import LIVE

_SPOOL_BYTES = 4 * 1024 * 1024
_UNFINISHED = (
    f"SELECT id FROM tasks WHERE {LIVE} OR computer IS NOT NULL OR id IN (SELECT stream_id FROM owed_work)"
)
_UNHURRIED = "SET LOCAL idle_in_transaction_session_timeout = 0"
_LOST_BLOB = "INSERT INTO blobs (sha256, size) VALUES (%(sha256)s, %(size)s) ON CONFLICT DO NOTHING"


class OnHold(Struct, frozen=True):
    tasks: int
    schedules: int
    has_secrets: bool
    batches: int = 0


class Restoring:
    def __init__(self, connection: Connection, session: Database) -> None:
        self._connection, self._session = connection, session
        self._blobs = Blobs(session)

    async def copy(self, table: str, columns: tuple[str, ...], data: Iterable[bytes]) -> None:
        if table not in TABLES:
            raise NewerEvent(f"The table {table!r} is from a newer deskhand. Upgrade this one.")
        async with self._connection.cursor().copy(
            copy_statement(table, columns) + sql.SQL(" FROM STDIN")
        ) as rows:
            for chunk in data:
                await rows.write(chunk)

    async def put(self, blob: Blob, data: Iterable[bytes]) -> None:
        with tempfile.SpooledTemporaryFile(_SPOOL_BYTES) as file:
            for chunk in data:
                file.write(chunk)
            if file.tell() == blob.size:
                await self._blobs.put_file(file)
                await self._connection.execute(_UNHURRIED)  # A put's own limit outlasts it.
            else:  # It stays as lost as it was, and its task still opens.
                await self._session.query(_LOST_BLOB, {"sha256": blob.sha256, "size": blob.size})

    async def finish(self, backed_up_at: datetime) -> OnHold:
        session, now = self._session, datetime.now(UTC)
        await self._connection.execute("ALTER TABLE events ENABLE TRIGGER events_have_no_gaps")
        await self._connection.execute("ANALYZE events")
        await rebuild(session)
        cause = f"restore:{now.isoformat()}"
        for (task_id,) in await session.query(_UNFINISHED):
            task = await self._apply(task_id, Restore(backed_up_at), cause)
            # The scheduler would start these, and they too may have run already.
            for child in () if task.status.ended else task.children:
                if child.stage == "ordered" and not await log.read(session, child.id, limit=1):
                    await self._apply(child.id, Create(child.brief), cause)
                    await self._apply(child.id, Restore(backed_up_at), cause)
        for computer in await fleet.all_named(session):
            await fleet.change(session, computer, ComputerRestored(now), "restore", cause)
        running = [each for each in await records.all_of(session, SCHEDULES) if each.due_at]
        for schedule in running:
            await schedules.append(session, schedule, OWNER, cause, *await self._stopping(schedule))
        held = [await self._hold(each, cause) for each in await records.all_of(session, BATCHES)]
        [(tasks,)] = await session.query(f"SELECT count(*) FROM tasks WHERE {LIVE}")
        has_secrets = bool(await session.query("SELECT FROM secret_values LIMIT 1"))
        return OnHold(tasks, sum(each.next_at is not None for each in running), has_secrets, sum(held))

    async def _hold(self, batch: Batch, cause: str) -> bool:
        """True if it comes back paused. Even one that had finished may have been retried since."""
        events: list[BatchEvent] = []
        for row in await ledger.open_rows(self._session, batch.id):
            task = fold(Task(row.task), await log.read(self._session, row.task))
            if task.version and not task.status.ended:
                task = await self._apply(row.task, Cancel("Its batch was restored from a backup."), cause)
            if (ending := ending_of(batch, row.number, task)) and ending.state == "done":
                events.append(ending)
        if batch.due_at or batch.counts.of("waiting", *RETRIED):
            batch = await batches.append(self._session, batch, OWNER, [*events, BatchRestored()])
            await self._connection.execute(_UNHURRIED)
        return batch.status == "paused"

    async def _apply(self, task_id: str, command: Command, cause: str) -> Task:
        task = fold(Task(task_id), await log.read(self._session, task_id))
        now = max(datetime.now(UTC), task.updated_at)
        if events := stamp(task, decide(task, command, now), now, OWNER, cause):
            task = fold(task, events)
            await log.append(self._session, events, task)
        return task

    async def _stopping(self, schedule: Schedule) -> list[ScheduleEvent]:
        events: list[ScheduleEvent] = [SchedulePaused()] if schedule.next_at else []
        if run := schedule.starting:
            if await log.read(self._session, run.id, limit=1):
                run = replace(run, outcome="started")
            elif run.outcome == "starting":
                run = replace(
                    run, outcome="skipped", reason="It was restored from a backup, and may have run."
                )
            events.append(RunSettled(run))
        return events


async def require_empty(settings: Settings) -> None:
    """It changes nothing, so that a database that is refused is not migrated either."""
    async with connect_once(settings.database_url or "", "DESKHAND_DATABASE_URL") as connection:
        if await applied_to(connection):
            await _require_no_events(connection)


async def _require_no_events(connection: Connection) -> None:
    if await (await connection.execute("SELECT 1 FROM events LIMIT 1")).fetchone():
        raise SetupError(
            "This installation has data, and a restore overwrites nothing. "
            "Choose an empty DESKHAND_DATA_DIR, or point DESKHAND_DATABASE_URL at an empty database."
        )


@asynccontextmanager
async def open_restore(settings: Settings) -> AsyncIterator[Restoring]:
    owner_url = settings.database_owner_url or settings.database_url or ""
    await migrate(owner_url, settings.database_url or "")
    async with (
        connect_once(owner_url, "DESKHAND_DATABASE_OWNER_URL") as owner,
        open_database(owner_url, patient=False, settings=settings) as database,
    ):
        try:
            async with owner.transaction():
                await owner.execute("SET LOCAL client_encoding = UTF8")
                # Rows come in any order. This also keeps all other writers out.
                await owner.execute("ALTER TABLE events DISABLE TRIGGER events_have_no_gaps")
                await _require_no_events(owner)
                yield Restoring(owner, database.pinned_to(owner))
        except psycopg.errors.InsufficientPrivilege:
            raise SetupError(
                "Only the database's owner may restore. Set DESKHAND_DATABASE_OWNER_URL."
            ) from None
        except (psycopg.Error, NewerEvent, Unavailable) as error:
            raise SetupError(f"Nothing was restored. {str(error).splitlines()[0]}") from None
