"""What would be in the way of deleting or archiving something, in words that a refusal can use."""

from deskhand.events.team.rights import Caller
from deskhand.events.values import Status
from deskhand.store.database import Database

LIVE = "status IN ({})".format(", ".join(f"'{status.value}'" for status in Status if not status.ended))

_TASKS = "SELECT 'task', id, workspace FROM tasks WHERE NOT deleted AND "
_RECORDS = "SELECT kind, name, workspace FROM records WHERE NOT deleted AND "
_COMPUTERS = "SELECT 'computer', name, workspace FROM computers WHERE NOT deleted AND "
_HERE = "workspace = %(id)s"


async def of_record(database: Database, caller: Caller, record_id: str) -> list[str]:
    """Of a computer, a server or anything else that records name in their `uses`."""
    return await _named(database, caller, record_id, _RECORDS + "uses @> ARRAY[%(id)s::text]")


async def of_bot(database: Database, caller: Caller, bot_id: str) -> list[str]:
    tasks = await _named(database, caller, bot_id, f"{_TASKS} {LIVE} AND bot = %(id)s")
    return tasks + await of_record(database, caller, bot_id)


async def at_work_in(database: Database, caller: Caller, workspace: str) -> list[str]:
    """What would go on by itself there."""
    tasks, due = f"{_TASKS} {LIVE} AND {_HERE}", f"{_RECORDS} {_HERE} AND due_at IS NOT NULL"
    held = f"{_COMPUTERS} {_HERE} AND person_until IS NOT NULL"
    return await _named(database, caller, workspace, tasks, due, held)


async def kept_in(database: Database, caller: Caller, workspace: str) -> list[str]:
    things = f"{_RECORDS} {_HERE} AND kind NOT IN ('workspace', 'notebook', 'session')"
    return await _named(database, caller, workspace, things, _COMPUTERS + _HERE, _TASKS + _HERE)


async def _named(database: Database, caller: Caller, subject: str, *queries: str) -> list[str]:
    rows = await database.query(" UNION ALL ".join(f"({sql} LIMIT 6)" for sql in queries), {"id": subject})
    return [
        f"the {kind} {name}" if caller.may("viewer", workspace) else f"a {kind} in another workspace"
        for kind, name, workspace in rows
    ]
