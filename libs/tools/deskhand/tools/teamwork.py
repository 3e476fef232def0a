"""The tools of coordinators, and of bots with computers of their own."""

from functools import cache
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from deskhand.events.team.workspaces import MAX_CONTEXT_CHARS

HAND_OVER = "hand_over_task"

_Words = Annotated[str, Meta(pattern=r"\S", max_length=100_000)]
_Context = Annotated[str, Meta(max_length=MAX_CONTEXT_CHARS)]


class _Input(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class HandOver(_Input, frozen=True):
    """Give a task to another bot. Tasks handed over in one reply run side by side. After that reply you wait
    until all have ended, and then get their reports. They spend from your budget. If you have a computer,
    you give it up while you wait."""

    bot: Annotated[str, Meta(description="Its name or id.")]
    description: Annotated[_Words, Meta(description="The whole task. The bot sees nothing else of yours.")]
    title: Annotated[str, Meta(max_length=200, description="A few words, for lists.")] = ""
    params: Annotated[dict[str, Any], Meta(description="Values that the task needs, by name.")] = {}
    workspace: Annotated[str, Meta(description="Its name or id, if not the bot's own.")] = ""


class CreateWorkspace(_Input, frozen=True):
    """Create a workspace: a place for related tasks, with a context that its bots read and lessons that they
    keep. It starts with no computers or secrets of its own."""

    name: Annotated[str, Meta(description="Short, and not yet in use.")]
    context: Annotated[_Context, Meta(description="What every bot that works there should know.")] = ""


class UpdateWorkspace(_Input, frozen=True):
    """Rename a workspace or replace its context. An archived one cannot be changed."""

    workspace: Annotated[str, Meta(description="Its name or id.")]
    name: Annotated[str, Meta(description="Its new name.")] = ""
    context: Annotated[_Context | None, Meta(description="The whole new context.")] = None


class SearchComputers(_Input, frozen=True):
    """Run one shell command on all of your named computers at once, and get what each printed. It starts in
    the home folder, and can read files but change nothing and reach no network."""

    command: Annotated[_Words, Meta(description="Such as: grep -ril invoice .")]


TeamCall = HandOver | CreateWorkspace | UpdateWorkspace | SearchComputers
TEAM_TOOLS: dict[str, type[TeamCall]] = {
    HAND_OVER: HandOver,
    "create_workspace": CreateWorkspace,
    "update_workspace": UpdateWorkspace,
    "search_computers": SearchComputers,
}


@cache
def definition_of(name: str) -> dict[str, Any]:
    kind = TEAM_TOOLS[name]
    schema = msgspec.json.schema(kind)["$defs"][kind.__name__]
    del schema["title"]
    return {"name": name, "description": " ".join(schema.pop("description").split()), "input_schema": schema}
