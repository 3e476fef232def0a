"""What bots, workspaces, schedules and the like have in common."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, Generic, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

from deskhand.events.commands import Forbidden
from deskhand.events.values import DEFAULT

EVERY = "*"  # In place of a workspace: all of them.
_NEVER = datetime(1970, 1, 1, tzinfo=UTC)


class Record(Struct, frozen=True, kw_only=True):
    id: str
    version: int = 0
    name: str = ""
    workspace: str = DEFAULT
    deleted: bool = False
    created_at: datetime = _NEVER
    created_by: str = ""
    updated_at: datetime = _NEVER

    @property
    def unique_as(self) -> str | None:
        """No two of a kind that stand share this."""
        return f"{self.workspace} {self.name.casefold()}"

    @property
    def uses(self) -> tuple[str, ...]:
        """The ids of what must not be deleted while this stands."""
        return ()

    @property
    def due_at(self) -> datetime | None:
        """When the scheduler must next look at it."""
        return None


R = TypeVar("R", bound=Record)
E = TypeVar("E")


class Stream(Struct, Generic[R, E], frozen=True):
    """A kind of record. Its events are stored for good, like a task's: a new field needs a default."""

    kind: str
    state: type[R]
    events: Any  # The union that `E` stands for.
    evolve: Callable[[R, E], R]
    built_in: R | None = None  # It is there without any event.

    def empty(self, record_id: str) -> R:
        return self.built_in if self.built_in and self.built_in.id == record_id else self.state(id=record_id)

    def after(self, record: R, event: E, at: datetime, actor: str) -> R:
        if record.version == 0:
            record = replace(record, created_at=at, created_by=actor)
        return self.evolve(replace(record, version=record.version + 1, updated_at=at), event)


def given(change: Struct) -> dict[str, Any]:
    """The fields of an event in which None means "as it was"."""
    return {name: value for name, value in asdict(change).items() if value is not None}


def require_unused(refusal: str, users: list[str]) -> None:
    if users:
        more = " and more" if len(users) > 5 else ""
        raise Forbidden(f"{refusal}, since it is used by {', '.join(users[:5])}{more}. Deal with that first.")


def problem_with_name(name: str) -> str | None:
    """Names go in paths and prompts, and wherever an id may stand."""
    if not re.fullmatch(r"\w[^\x00-\x1f\x7f/\\<>*]{0,63}", name) or re.match(r"[0-9a-f-]{36}", name):
        return (
            "give 1 to 64 characters that start with a letter or digit, with none of / \\ < > *, and no id."
        )
    return "that name is taken by the default one." if name.casefold() == DEFAULT else None
