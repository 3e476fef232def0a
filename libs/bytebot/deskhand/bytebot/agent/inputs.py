"""From what a Bytebot client sends to what the gateway takes."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from deskhand.bytebot.agent.gateway import Json
from deskhand.bytebot.agent.models import Model, Models, named
from deskhand.bytebot.errors import Refusal
from deskhand.events.values import Priority

T = TypeVar("T", bound=Struct)

STATUSES = ("PENDING", "RUNNING", "NEEDS_HELP", "NEEDS_REVIEW", "COMPLETED", "CANCELLED", "FAILED")
ANY_FILE = "application/octet-stream"

_MOST_IN_A_PAGE, _MOST_VALUES = 1000, 10_000
_URL_SAFE = str.maketrans("-_", "+/", " \t\r\n=")
_WHERE_FILES_ARE = "They are in ~/Desktop, which the task may call the desktop, as well as in ~/inputs."


class File(Struct, frozen=True):
    name: str
    base64: str
    type: Annotated[str, Meta(max_length=200)] | None = None


class NewTask(Struct, frozen=True, rename="camel"):
    description: str
    model: Model | str = ""
    type: Literal["IMMEDIATE", "SCHEDULED"] = "IMMEDIATE"
    priority: Priority = Priority.MEDIUM
    created_by: Literal["USER", "ASSISTANT"] = "USER"
    scheduled_for: str | None = None
    files: list[File] | File = []
    # These three are deskhand's own.
    workspace: str | None = None
    bot: str | None = None
    computer: str | None = None


class NewMessage(Struct, frozen=True):
    message: str = ""
    content: str = ""


class Change(Struct, frozen=True):
    status: str | None = None
    priority: Priority | None = None


class Paging(Struct, frozen=True):
    page: Annotated[int, Meta(ge=1, le=10**9)] = 1
    limit: Annotated[int, Meta(ge=1)] = 10

    @property
    def size(self) -> int:
        return min(self.limit, _MOST_IN_A_PAGE)

    @property
    def start(self) -> int:
        return (self.page - 1) * self.size


def checked(fields: Json, kind: type[T]) -> T:
    """A field that is null, or empty as in a form, counts as left out."""
    given = {name: value for name, value in fields.items() if value not in (None, "")}
    try:
        return msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError as error:
        why, _, field = str(error).partition(" - at `$.")
        raise Refusal(400, f"{field.rstrip('`') or 'body'}: {why[:500]}.") from None


def status_named(text: str) -> str:
    name = text.strip().upper().replace("IN_PROGRESS", "RUNNING")
    if name not in STATUSES:
        raise Refusal(400, f"status: use {', '.join(STATUSES)}.")
    return name


def new_task(fields: Json, models: Models) -> tuple[Json, Json]:
    """The body for the gateway's own route, and what only has to be said back."""
    new = checked(fields | {name: _unwrapped(fields.get(name)) for name in ("model", "files")}, NewTask)
    files = new.files if isinstance(new.files, list) else [new.files]
    model = Model(name=new.model) if isinstance(new.model, str) else new.model
    body = {
        "description": new.description,
        "priority": new.priority,
        "run_at": new.scheduled_for and _time(new.scheduled_for),
        "files": [{"name": file.name, "base64": _plain_base64(file.base64)} for file in files],
        "params": {"attached_files": _WHERE_FILES_ARE} if files else None,
        "model": models.choose(model),
        "workspace": new.workspace,
        "bot": new.bot,
        "computer": new.computer,
    }
    details = {
        "model": msgspec.to_builtins(model if model.name else named(models.usual)),
        "type": new.type,
        "createdBy": new.created_by,
        "fileTypes": [file.type or ANY_FILE for file in files],
    }
    return body, details


def _unwrapped(value: Any) -> Any:
    """A form holds an object as its JSON."""
    is_json = isinstance(value, str) and value.lstrip().startswith(("{", "["))
    if is_json and sum(map(value.count, ",[{")) <= _MOST_VALUES:
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _time(text: str) -> str:
    with suppress(ValueError):
        time = datetime.fromisoformat(text.strip())
        if 1970 < time.year < 9000:
            return (time if time.tzinfo else time.replace(tzinfo=UTC)).isoformat()
    raise Refusal(400, "scheduledFor: give a time such as 2030-01-31T09:00:00.000Z.")


def _plain_base64(text: str) -> str:
    """Node also reads it without its padding, and in the alphabet for URLs."""
    plain = re.sub(r"\A.{0,500}?base64,", "", text).translate(_URL_SAFE)
    return plain + "=" * (-len(plain) % 4)
