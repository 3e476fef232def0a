"""Finding the record that a request names. What its caller may not see is not there."""

from typing import Annotated, Any, TypeVar

from litestar.exceptions import NotFoundException
from litestar.params import Parameter

from deskhand.api.problems import invalid
from deskhand.events.team.records import Record, Stream, problem_with_name
from deskhand.events.team.rights import Caller, Level
from deskhand.events.team.workspaces import WORKSPACES, Workspace, require_open
from deskhand.store import records
from deskhand.store.database import Database
from deskhand.worker.assignment import one, usual_workspace

R = TypeVar("R", bound=Record)

NameOrId = Annotated[str, Parameter(description="Its id or name.")]
InWorkspace = Annotated[str | None, Parameter(description="A workspace's id or name.")]


async def record_at(
    database: Database, caller: Caller, stream: Stream[R, Any], name_or_id: str, level: Level = "viewer"
) -> R:
    """The one that a path names, for a caller with that role in its workspace."""
    found = await records.find(database, stream, name_or_id, caller.reach())
    if not found:
        raise NotFoundException(
            f"No {stream.kind} is named {name_or_id}. GET /api/v1/{stream.kind}s lists them."
        )
    record = found[0] if len(found) == 1 else await one(database, caller, stream, name_or_id)
    if level != "viewer":
        caller.require(level, record.workspace)
    return record


async def open_workspace(
    database: Database, caller: Caller, name_or_id: str | None, level: Level
) -> Workspace:
    """The one in which a request wants to make or change something."""
    if name_or_id is None:
        caller.require(level, name_or_id := usual_workspace(caller))
    workspace = await one(database, caller, WORKSPACES, name_or_id)
    caller.require(level, workspace.id)
    require_open(workspace)
    return workspace


async def reach_within(database: Database, caller: Caller, workspace: str | None) -> records.Reach:
    """For a list that takes `?workspace=`."""
    return [(await one(database, caller, WORKSPACES, workspace)).id] if workspace else caller.reach()


def checked_name(name: str, was: str | None = None) -> str:
    name = name.strip()
    if name != was and (problem := problem_with_name(name)):
        raise invalid("name", problem)
    return name
