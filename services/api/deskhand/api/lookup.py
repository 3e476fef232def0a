"""Finding what a path or a query names."""

import base64
import re
import uuid
from typing import Annotated, Any, TypeVar

import msgspec
from litestar.exceptions import NotFoundException
from litestar.params import Parameter

from deskhand.api.problems import invalid
from deskhand.events.fleet import Named
from deskhand.events.task import Task
from deskhand.events.team.rights import Caller
from deskhand.events.views import Page
from deskhand.runtime.text import clean
from deskhand.store import fleet
from deskhand.store.database import Database
from deskhand.worker.tasks import Tasks

T = TypeVar("T")

MAX_PAGE = 1000

TaskId = Annotated[str, Parameter(description="The task's id.")]
Limit = Annotated[
    int, Parameter(ge=1, description=f"Items in a page. More than {MAX_PAGE} counts as {MAX_PAGE}.")
]
Cursor = Annotated[str | None, Parameter(description="The `next` of the page before.")]


def new_cause() -> str:
    return f"request:{uuid.uuid4()}"


def no_such_task(task_id: str) -> NotFoundException:
    return NotFoundException(f"There is no task with the id {task_id}. GET /api/v1/tasks lists them.")


def well_formed(task_id: str) -> str:
    """An id is part of bus subjects, so nothing else may pass for one."""
    if not re.fullmatch(r"[0-9a-f-]{36}", task_id):
        raise no_such_task(task_id)
    return task_id


async def existing(tasks: Tasks, task_id: str, database: Database | None = None) -> Task:
    task = await tasks.load(well_formed(task_id), database)
    if task.version == 0 or task.deleted:
        raise no_such_task(task_id)
    return task


async def seen_by(tasks: Tasks, caller: Caller, task_id: str) -> Task:
    """For what follows a task, since that may be moved out of the caller's reach."""
    task = await existing(tasks, task_id)
    if not caller.may("viewer", task.workspace):
        raise no_such_task(task_id)
    return task


def no_such_computer(name_or_id: str) -> NotFoundException:
    return NotFoundException(f"No computer is named {name_or_id}. GET /api/v1/computers lists them.")


async def named_computer(database: Database, name_or_id: str) -> Named:
    computer = await fleet.find(database, clean(name_or_id))
    if computer is None:
        raise no_such_computer(name_or_id)
    return computer


def page_of(items: list[T], limit: int, cursor: str | None) -> Page[T]:
    """For a short list that is in memory anyway."""
    start = position(cursor)
    end = start + min(limit, MAX_PAGE)
    return Page(items[start:end], str(end) if end < len(items) else None)


def write_cursor(*place: object) -> str:
    return base64.urlsafe_b64encode(msgspec.json.encode(place)).decode().rstrip("=")


def read_cursor(cursor: str | None, shape: Any) -> Any:
    try:
        return msgspec.json.decode(base64.urlsafe_b64decode(cursor + "=="), type=shape) if cursor else None
    except (ValueError, msgspec.DecodeError):
        raise invalid("cursor", "it is not one that this server gave out.") from None


def position(text: str | None, field: str = "cursor") -> int:
    if not re.fullmatch(r"[0-9]{0,9}", text or ""):
        raise invalid(field, "it is not one that this server gave out.")
    return int(text or 0)
