"""Tasks as people look them up."""

from collections.abc import Collection, Sequence
from datetime import datetime

import msgspec
from msgspec import Struct

from deskhand.events.values import Status
from deskhand.events.views import TaskView
from deskhand.store.database import Database

_views = msgspec.json.Decoder(TaskView)


class Among(Struct, frozen=True):
    """Which tasks a list is of. None does not narrow it."""

    workspaces: Sequence[str] | None = None
    bot: str | None = None
    session: str | None = None
    asked_by: str | None = None
    routine: str | None = None
    batch: str | None = None
    batch_rows: bool = True


_ALL = Among()


async def find_task(database: Database, task_id: str) -> TaskView | None:
    rows = await database.query(
        "SELECT view::text FROM tasks WHERE id = %(id)s AND NOT deleted", {"id": task_id}
    )
    return _views.decode(rows[0][0]) if rows else None


async def workspace_of(database: Database, task_id: str) -> str | None:
    rows = await database.query(
        "SELECT workspace FROM tasks WHERE id = %(id)s AND NOT deleted", {"id": task_id}
    )
    return rows[0][0] if rows else None


async def was_ever_in(database: Database, task_id: str, workspaces: Sequence[str]) -> bool:
    sql = """
        SELECT FROM events
        WHERE (stream_kind, stream_id) = ('task', %(id)s) AND workspace = ANY (%(workspaces)s::text[]) LIMIT 1
    """
    return bool(await database.query(sql, {"id": task_id, "workspaces": list(workspaces)}))


async def list_tasks(
    database: Database,
    statuses: Sequence[Status],
    search: str | None,
    older_than: tuple[datetime, str] | None,
    limit: int,
    among: Among = _ALL,
) -> list[TaskView]:
    """Newest first. Each filter has its own statement, so that each is planned onto its index."""
    conditions, params = ["NOT deleted"], dict[str, object](limit=limit)
    if statuses:
        conditions.append("status = %(status)s" if len(statuses) == 1 else "status = ANY (%(statuses)s)")
        params |= {"status": statuses[0].value, "statuses": [status.value for status in statuses]}
    if (workspaces := among.workspaces) is not None:
        one = len(workspaces) == 1
        conditions.append("workspace = %(workspaces)s" if one else "workspace = ANY (%(workspaces)s::text[])")
        params["workspaces"] = workspaces[0] if one else list(workspaces)
    if among.bot:
        conditions.append("bot = %(bot)s" + (" AND bot <> 'default'" if among.bot != "default" else ""))
    if among.session:
        conditions.append("(session = %(session)s OR id = %(session)s)")
    if among.asked_by:
        conditions.append("asked_by = %(asked_by)s")
    if among.routine:
        conditions.append("routine = %(routine)s")
    if among.batch or not among.batch_rows:
        conditions.append("batch = %(batch)s" if among.batch else "batch IS NULL")
    params |= {"routine": among.routine, "batch": among.batch}
    params |= {"bot": among.bot, "session": among.session, "asked_by": among.asked_by}
    if search:
        conditions.append("id IN (SELECT id FROM task_texts WHERE text ILIKE %(pattern)s)")
        params["pattern"] = "%" + search.replace("\\", r"\\").replace("%", r"\%").replace("_", r"\_") + "%"
    if older_than:
        conditions.append("(created_at, id) < (%(created_at)s, %(id)s)")
        params |= {"created_at": older_than[0], "id": older_than[1]}
    where = " AND ".join(conditions)
    sql = f"SELECT view::text FROM tasks WHERE {where} ORDER BY created_at DESC, id DESC LIMIT %(limit)s"
    return [_views.decode(view) for (view,) in await database.query(sql, params)]


async def find_tasks(database: Database, task_ids: Collection[str]) -> dict[str, TaskView | None]:
    """None stands for one that was deleted."""
    rows = await database.query(
        "SELECT id, deleted, view::text FROM tasks WHERE id = ANY (%(ids)s)", {"ids": list(task_ids)}
    )
    return {id_: None if deleted else _views.decode(view) for id_, deleted, view in rows}


async def current_versions(database: Database, limit: int) -> dict[str, int]:
    """Of the tasks that are most likely to change: the newest, and the newest that have not ended."""
    newest = "SELECT id, version FROM tasks WHERE NOT deleted {} ORDER BY created_at DESC LIMIT %(limit)s"
    live = ", ".join(f"'{status.value}'" for status in Status if not status.ended)
    sql = f"({newest.format('')}) UNION ({newest.format(f'AND status IN ({live})')})"
    return {row[0]: row[1] for row in await database.query(sql, {"limit": limit})}


async def versions_of(database: Database, task_ids: list[str]) -> dict[str, int]:
    sql = "SELECT id, version FROM tasks WHERE id = ANY (%(ids)s)"
    return {row[0]: row[1] for row in await database.query(sql, {"ids": task_ids})} if task_ids else {}
