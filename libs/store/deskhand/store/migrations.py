"""Brings the schema up to date from the numbered files in `schema/`. A released file never changes."""

import asyncio
from contextlib import suppress

import psycopg
import structlog
from psycopg import sql

from deskhand.events.envelope import NewerEvent
from deskhand.runtime.errors import SetupError, Unavailable
from deskhand.store.database import CONNECTING, OUTAGES, Connection, connect_once, open_database
from deskhand.store.rebuild import rebuild
from deskhand.store.release import scripts

_WAIT_S, _WATCH_S = 0.5, 5.0
_LEDGER = "CREATE TABLE IF NOT EXISTS migrations (script text PRIMARY KEY, at timestamptz DEFAULT now())"
_GRANTS = """
    GRANT USAGE ON SCHEMA {schema} TO {role};
    GRANT SELECT ON migrations TO {role};
    GRANT SELECT, INSERT ON events TO {role};
    GRANT SELECT, INSERT, UPDATE, DELETE
        ON blobs, blob_chunks, stray_objects, blob_refs, tasks, task_texts, owed_work, computers, machines,
            records, spending, claims, heartbeats, rate_limits, places, secret_values, sign_ins, batch_rows
        TO {role};
"""

log = structlog.get_logger()


class NotOwner(SetupError):
    pass


async def migrate(owner_url: str, service_url: str) -> list[str]:
    """Apply what is missing as the owner, and let the service role use it. Returns what was missing."""
    async with connect_once(service_url, "DESKHAND_DATABASE_URL") as service:
        if not await missing_from(service):
            return []
        service_role = service.info.user
    async with connect_once(owner_url, "DESKHAND_DATABASE_OWNER_URL") as owner:
        try:
            return await _upgrade(owner, owner_url, service_role)
        except NewerEvent as error:
            raise SetupError(f"The database was not upgraded. {error}") from None
        except psycopg.errors.InsufficientPrivilege as error:
            raise NotOwner(
                f"The role {owner.info.user} may not set up the database: {error.diag.message_primary}. "
                "Set DESKHAND_DATABASE_OWNER_URL to a role that owns it."
            ) from None
        except psycopg.errors.DuplicateTable as error:
            raise SetupError(
                f"The database is in use by something else: {error.diag.message_primary}. "
                "Point DESKHAND_DATABASE_URL at an empty one."
            ) from None


async def migrate_or_wait(owner_url: str | None, service_url: str) -> None:
    """For a service. Without the owner's role it waits until somebody else has migrated."""
    try:
        await migrate(owner_url or service_url, service_url)
    except NotOwner:
        if owner_url:
            raise
        log.warning("waiting_for_migration", fix="Run `deskhand migrate` with DESKHAND_DATABASE_OWNER_URL.")
        async with open_database(service_url, patient=True) as database:
            while await database.run(missing_from):  # noqa: ASYNC110
                await asyncio.sleep(_WAIT_S)


async def until_outdated(service_url: str) -> None:
    """Raises once a newer release has migrated. Postgres refuses our writes from that moment anyway."""
    while True:
        with suppress(*OUTAGES):
            async with await Connection.connect(service_url, **CONNECTING) as session:
                while True:
                    await missing_from(session)
                    await asyncio.sleep(_WATCH_S)
        await asyncio.sleep(_WATCH_S)


async def missing_from(connection: Connection) -> list[str]:
    """Refuses a database that is ahead of this release."""
    applied = await applied_to(connection)
    if newer := sorted(applied - scripts().keys()):
        raise SetupError(
            f"A newer deskhand has upgraded the database ({', '.join(newer)}), so this one cannot use it. "
            "Install that release, or restore a backup from before it into an empty database."
        )
    return sorted(scripts().keys() - applied)


async def _upgrade(owner: Connection, owner_url: str, service_role: str) -> list[str]:
    while True:
        try:
            async with owner.transaction():
                applied = await _apply(owner, service_role)
                if 0 < len(applied) < len(scripts()):
                    # In the same transaction, so that no service ever reads rows of the older shape.
                    async with open_database(owner_url, patient=False) as database:
                        await rebuild(database.pinned_to(owner))
                return applied
        except (psycopg.errors.DeadlockDetected, Unavailable) as error:  # With a service that still runs.
            if not isinstance(error.__cause__ or error, psycopg.errors.DeadlockDetected):
                raise


async def applied_to(connection: Connection) -> set[str]:
    try:
        cursor = await connection.execute("SELECT script FROM migrations")
    except (
        psycopg.errors.UndefinedTable,
        psycopg.errors.UndefinedColumn,
        psycopg.errors.InsufficientPrivilege,
    ):
        return set()
    return {script for (script,) in await cursor.fetchall()}


async def _apply(owner: Connection, service_role: str) -> list[str]:
    await owner.execute("SELECT pg_advisory_xact_lock(hashtext('migrations'))")
    await owner.execute(_LEDGER)
    missing = await missing_from(owner)
    for name in missing:
        await owner.execute(scripts()[name])
        await owner.execute("INSERT INTO migrations (script) VALUES (%s)", [name])
    if service_role != owner.info.user:
        [(schema,)] = await (await owner.execute("SELECT current_schema()")).fetchall()
        await owner.execute(
            sql.SQL(_GRANTS).format(schema=sql.Identifier(schema), role=sql.Identifier(service_role))
        )
    return missing
