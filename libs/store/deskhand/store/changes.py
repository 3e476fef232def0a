"""Who changed what in the set-up: the events outside tasks that a person or a coordinator caused."""

from datetime import UTC, datetime

from deskhand.events.team.access_views import ChangeView
from deskhand.store.database import Database
from deskhand.store.records import Reach

Place = tuple[datetime, str, str, int]  # In the order of the index events_of_setup.

_CHANGES = """
    SELECT at, actor, type, stream_kind, stream_id, events.version,
        CASE WHEN %(all)s OR stream_kind = 'token'
            OR coalesce(records.workspace, computers.workspace) = ANY (%(reach)s::text[])
        THEN nullif(coalesce(records.name, computers.name), '') END,
        events.workspace
    FROM events
    LEFT JOIN records ON (records.kind, records.id) = (stream_kind, stream_id)
    LEFT JOIN computers ON stream_kind = 'computer' AND computers.id = stream_id
    WHERE stream_kind <> 'task' AND stream_kind <> 'session'
        AND type NOT IN ('computer_taken_over', 'computer_handed_back')
        AND actor ~ '^(owner$|token:|task:)'
        AND (%(all)s OR events.workspace = ANY (%(reach)s::text[])
            OR (stream_kind = 'token' AND state -> 'roles' ?| %(reach)s::text[]))
        AND (at, stream_kind, stream_id, events.version) < (%(at)s, %(kind)s, %(id)s, %(version)s)
    ORDER BY at DESC, stream_kind DESC, stream_id DESC, events.version DESC LIMIT %(limit)s
"""


async def newest(database: Database, reach: Reach, before: Place | None, limit: int) -> list[ChangeView]:
    at, kind, id_, version = before or (datetime.max.replace(tzinfo=UTC), "", "", 0)
    within = {"all": reach is None, "reach": list(reach or ()), "limit": limit}
    rows = await database.query(_CHANGES, within | {"at": at, "kind": kind, "id": id_, "version": version})
    return [ChangeView(at.astimezone(UTC), *rest) for at, *rest in rows]
