"""Setting and deleting secrets. The record and the value change together, or neither does."""

from collections.abc import Awaitable, Callable

from deskhand.events.commands import Forbidden
from deskhand.events.desk import SecretValue
from deskhand.events.team.records import EVERY
from deskhand.events.team.secrets import (
    SECRETS,
    Secret,
    SecretChanged,
    SecretDeleted,
    SecretEvent,
    SecretSet,
    secret_id,
)
from deskhand.store import records, vault
from deskhand.store.database import Connection, Database, brief_transaction

# All of a workspace's travel with each action, and a command to a machine has a limit.
MOST_SECRETS, MOST_BYTES = 200, 128 * 1024


class NoSuchSecret(Exception):
    pass


async def usable_in(database: Database, workspace: str) -> list[Secret]:
    """Its own, and the shared ones that they do not stand in for."""
    found = await records.all_of(database, SECRETS, [workspace])
    own = {each.name for each in found if each.workspace == workspace}
    return [each for each in found if each.workspace != EVERY or each.name not in own]


async def put(
    database: Database,
    workspace: str,
    name: str,
    value: str | None,
    description: str | None,
    sites: tuple[str, ...] | None,
    actor: str,
    cause: str,
) -> Secret:
    """What is None stays as it was. Raises `NoSuchSecret` for a new one without a value."""

    async def change(session: Database, secret: Secret) -> SecretEvent:
        was = secret if secret.stands else Secret(id=secret.id)
        words, where = (
            was.description if description is None else description,
            was.sites if sites is None else sites,
        )
        if value is not None:
            await _require_room(session, workspace, name, value)
            await vault.put(session, workspace, SecretValue(name, value, where))
            return SecretSet(name, workspace, words, where)
        if not secret.stands:
            raise NoSuchSecret
        if was.sites and not (where and set(where) <= set(was.sites)):
            raise Forbidden(f"That would let {name} be used in more places. Give its value again with it.")
        await vault.put(
            session, workspace, SecretValue(name, await vault.value_of(session, workspace, name), where)
        )
        return SecretChanged(words, where)

    return await _together(database, secret_id(workspace, name), change, actor, cause)


async def delete(database: Database, workspace: str, name: str, actor: str, cause: str) -> None:
    """It needs no key. Raises `NoSuchSecret`."""

    async def change(session: Database, secret: Secret) -> SecretEvent:
        if not secret.stands:
            raise NoSuchSecret
        await vault.drop(session, workspace, name)
        return SecretDeleted()

    await _together(database, secret_id(workspace, name), change, actor, cause)


async def _require_room(database: Database, workspace: str, name: str, value: str) -> None:
    count, size = await vault.others_in(database, workspace, name)
    if count >= MOST_SECRETS or size + len(value.encode()) > MOST_BYTES:
        limit = f"{MOST_SECRETS} secrets, of {MOST_BYTES // 1024} KiB in all"
        raise Forbidden(f"A workspace can have {limit}. Delete one first.")


async def _together(
    database: Database,
    record_id: str,
    change: Callable[[Database, Secret], Awaitable[SecretEvent]],
    actor: str,
    cause: str,
) -> Secret:
    async def in_one_transaction(connection: Connection) -> Secret:
        session = database.pinned_to(connection)
        async with brief_transaction(connection):
            await session.query("SELECT pg_advisory_xact_lock(hashtext('secrets'))")
            event = await change(session, await records.get(session, SECRETS, record_id))
            return await records.change(session, SECRETS, record_id, lambda _: [event], actor, cause)

    changed = await database.run(in_one_transaction)
    await vault.until_known_everywhere()
    return changed
