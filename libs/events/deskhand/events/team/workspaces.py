"""A workspace: a context, quotas, and a wall around its tasks, bots, computers and secrets."""

from typing import assert_never

from msgspec import Struct
from msgspec.structs import replace

from deskhand.events.commands import Forbidden
from deskhand.events.team.quotas import Quotas
from deskhand.events.team.records import Record, Stream, given, require_unused
from deskhand.events.values import DEFAULT

MAX_CONTEXT_CHARS = 20_000


class WorkspaceCreated(Struct, frozen=True, tag="workspace_created"):
    name: str
    context: str = ""
    quotas: Quotas = Quotas()
    learns: bool = True
    made_by: str | None = None  # A coordinator's id.


class WorkspaceChanged(Struct, frozen=True, tag="workspace_changed", omit_defaults=True):
    """None leaves a field as it was."""

    name: str | None = None
    context: str | None = None
    quotas: Quotas | None = None
    learns: bool | None = None
    position: float | None = None


class WorkspaceArchived(Struct, frozen=True, tag="workspace_archived"):
    pass


class WorkspaceRestored(Struct, frozen=True, tag="workspace_restored"):
    pass


class WorkspaceDeleted(Struct, frozen=True, tag="workspace_deleted"):
    pass


WorkspaceEvent = (
    WorkspaceCreated | WorkspaceChanged | WorkspaceArchived | WorkspaceRestored | WorkspaceDeleted
)


class Workspace(Record, frozen=True, kw_only=True):
    context: str = ""
    quotas: Quotas = Quotas()
    learns: bool = False
    archived: bool = False
    position: float = 0.0
    made_by: str | None = None

    @property
    def unique_as(self) -> str:
        return self.name.casefold()


def evolve_workspace(workspace: Workspace, event: WorkspaceEvent) -> Workspace:
    match event:
        case WorkspaceCreated(name, context, quotas, learns, made_by):
            workspace = replace(workspace, workspace=workspace.id, position=workspace.created_at.timestamp())
            return replace(
                workspace, name=name, context=context, quotas=quotas, learns=learns, made_by=made_by
            )
        case WorkspaceChanged():
            return replace(workspace, **given(event))
        case WorkspaceArchived() | WorkspaceRestored():
            return replace(workspace, archived=isinstance(event, WorkspaceArchived))
        case WorkspaceDeleted():
            return replace(workspace, deleted=True)
        case _:
            assert_never(event)


def decide_workspace(workspace: Workspace, event: WorkspaceEvent, users: list[str]) -> list[WorkspaceEvent]:
    """`users` names what would be in the way of archiving or deleting it."""
    done = "archived" if isinstance(event, WorkspaceArchived) else "deleted"
    match event:
        case WorkspaceChanged():
            require_open(workspace)
            if workspace.id == DEFAULT and event.name not in (None, DEFAULT):
                raise Forbidden("The default workspace keeps its name. Create another workspace instead.")
        case WorkspaceArchived() | WorkspaceDeleted() if workspace.id == DEFAULT:
            raise Forbidden(f"The default workspace cannot be {done}: tasks that name no other go there.")
        case WorkspaceArchived() | WorkspaceDeleted():
            require_unused(f"The workspace {workspace.name} cannot be {done}", users)
    return [event] if evolve_workspace(workspace, event) != workspace else []


def require_open(workspace: Workspace) -> None:
    if workspace.archived:
        raise Forbidden(f"The workspace {workspace.name} is archived. An admin can restore it.")


WORKSPACES: Stream[Workspace, WorkspaceEvent] = Stream(
    "workspace", Workspace, WorkspaceEvent, evolve_workspace, Workspace(id=DEFAULT, name=DEFAULT)
)
