"""Brings the schema up to date from the numbered files in `schema/`. A released file never changes."""

from importlib.resources import files

import psycopg
from psycopg import sql

from deskhand.events.envelope import NewerEvent
from deskhand.runtime.errors import SetupError
from deskhand.store.database import Connection, connect_once, open_database
from deskhand.store.rebuild import rebuild

_LEDGER = "CREATE TABLE IF NOT EXISTS migrations (script text PRIMARY KEY, at timestamptz DEFAULT now())"
_GRANTS = """
    GRANT USAGE ON SCHEMA {schema} TO {role};
    GRANT SELECT ON migrations TO {role};
    GRANT SELECT, INSERT ON events TO {role};
    GRANT SELECT, INSERT, UPDATE, DELETE
        ON blobs, blob_chunks, stray_objects, blob_refs, tasks, task_texts, owed_work, computers, machines,
            records, spending, claims, heartbeats, rate_limits, places, secret_values, sign_ins
        TO {role};
"""


async def migrate(owner_url: str, service_url: str) -> None:
    """Apply what is missing as the owner, and let the service role use it."""
    scripts = _scripts()
    async with connect_once(service_url, "DESKHAND_DATABASE_URL") as service:
        if await _applied(service) >= scripts.keys():
            return
        service_role = service.info.user
    async with connect_once(owner_url, "DESKHAND_DATABASE_OWNER_URL") as owner:
        try:
            async with owner.transaction():
                if await _apply(owner, scripts, service_role):
                    # In the same transaction, so that no service ever reads rows of the older shape.
                    async with open_database(owner_url, patient=False) as database:
                        await rebuild(database.pinned_to(owner))
        except NewerEvent as error:
            raise SetupError(f"The database was not upgraded. {error}") from None
        except psycopg.errors.InsufficientPrivilege as error:
            raise SetupError(
                f"The role {owner.info.user} may not set up the database: {error.diag.message_primary}. "
                "Set DESKHAND_DATABASE_OWNER_URL to a role that owns it."
            ) from None
        except psycopg.errors.DuplicateTable as error:
            raise SetupError(
                f"The database is in use by something else: {error.diag.message_primary}. "
                "Point DESKHAND_DATABASE_URL at an empty one."
            ) from None


def _scripts() -> dict[str, bytes]:
    folder = files("deskhand.store") / "schema"
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name.endswith(".sql")}


async def _applied(connection: Connection) -> set[str]:
    try:
        cursor = await connection.execute("SELECT script FROM migrations")
    except (
        psycopg.errors.UndefinedTable,
        psycopg.errors.UndefinedColumn,
        psycopg.errors.InsufficientPrivilege,
    ):
        return set()
    return {script for (script,) in await cursor.fetchall()}


async def _apply(owner: Connection, scripts: dict[str, bytes], service_role: str) -> bool:
    """True if this upgraded what an earlier release had set up."""
    await owner.execute("SELECT pg_advisory_xact_lock(hashtext('migrations'))")
    await owner.execute(_LEDGER)
    applied = await _applied(owner)
    missing = sorted(scripts.keys() - applied)
    for name in missing:
        await owner.execute(scripts[name])
        await owner.execute("INSERT INTO migrations (script) VALUES (%s)", [name])
    if service_role != owner.info.user:
        [(schema,)] = await (await owner.execute("SELECT current_schema()")).fetchall()
        await owner.execute(
            sql.SQL(_GRANTS).format(schema=sql.Identifier(schema), role=sql.Identifier(service_role))
        )
    return bool(applied and missing)
