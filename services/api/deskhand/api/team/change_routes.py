"""Who changed what in the set-up."""

from datetime import datetime
from typing import Annotated

from litestar import get
from msgspec import Meta

from deskhand.api.lookup import MAX_PAGE, Cursor, Limit, read_cursor, write_cursor
from deskhand.api.team.lookup import InWorkspace
from deskhand.events.team.access_views import ChangeView
from deskhand.events.team.rights import Caller
from deskhand.events.team.workspaces import WORKSPACES
from deskhand.events.views import Page
from deskhand.store import changes
from deskhand.worker.assignment import one
from deskhand.worker.tasks import Tasks

_Text = Annotated[str, Meta(pattern=r"^[^\x00]*$")]
_PLACE = tuple[Annotated[datetime, Meta(tz=True)], _Text, _Text, Annotated[int, Meta(ge=0, lt=2**31)]]


@get("/changes", tags=["Access"], summary="List who changed what, outside tasks, newest first")
async def list_changes(
    tasks: Tasks, caller: Caller, workspace: InWorkspace = None, limit: Limit = 100, cursor: Cursor = None
) -> Page[ChangeView]:
    caller.require_somewhere("admin")
    reach, limit = caller.reach("admin"), min(limit, MAX_PAGE)
    if workspace:
        reach = [(await one(tasks.database, caller, WORKSPACES, workspace)).id]
        caller.require("admin", reach[0])
    found = await changes.newest(tasks.database, reach, read_cursor(cursor, _PLACE), limit + 1)
    if len(found) <= limit:
        return Page(found)
    last = found[limit - 1]
    return Page(found[:limit], write_cursor(last.at, last.kind, last.id, last.version))
