"""A task and its files, as Bytebot shows them."""

import base64
import mimetypes
import uuid
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC, datetime

import msgspec

from deskhand.bytebot.agent.gateway import Json
from deskhand.bytebot.agent.inputs import ANY_FILE
from deskhand.bytebot.agent.models import named
from deskhand.events import task_events as e
from deskhand.events.envelope import Recorded, type_of
from deskhand.events.task import Task
from deskhand.events.values import Role, Status
from deskhand.events.views import TaskView
from deskhand.store import listing
from deskhand.store.blobs import Blobs
from deskhand.store.database import Database
from deskhand.store.log import COLUMNS, decode_row

# The events that say what a `TaskView` does not.
MILESTONES = ("task_created", "task_admitted", "task_resumed", "task_completed", "task_imported")

_IDS = uuid.UUID("0b6f3c52-8a47-4d19-b7e3-52c9a1f4e6d8")
_MILESTONES_OF = f"""
    SELECT {COLUMNS} FROM events
    WHERE stream_kind = 'task' AND stream_id = ANY (%(ids)s) AND type = ANY (%(types)s) ORDER BY version
"""
# As `status_of` decides it.
_HAS_STARTED = """EXISTS (
    SELECT FROM events WHERE stream_kind = 'task' AND stream_id = tasks.id
        AND (type = 'task_admitted' OR (type = 'task_resumed' AND tasks.view ->> 'run_at' IS NULL)
             OR (type = 'task_imported' AND data -> 'details' ->> 'status' <> 'PENDING'))
)"""
_HAS_STATUS = {
    "PENDING": f"(status IN ('PENDING', 'PAUSED') AND NOT {_HAS_STARTED})",
    "RUNNING": f"(status = 'IN_PROGRESS' OR (status IN ('PENDING', 'PAUSED') AND {_HAS_STARTED}))",
}


def time_of(at: datetime | None) -> str | None:
    return at.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z") if at else None


def id_of(task_id: str, kind: str, number: object) -> str:
    return str(uuid.uuid5(_IDS, f"{task_id} {kind} {number}"))


def is_with_user(status: Status) -> bool:
    return status in (Status.PAUSED, Status.NEEDS_HELP)


def status_of(view: TaskView, passed: Collection[str], imported_as: str | None) -> str:
    """Bytebot has no pause: a task keeps its status, and its `control` says who has it."""
    if view.status not in (Status.PENDING, Status.PAUSED, Status.IN_PROGRESS):
        return view.status.value
    has_started = "task_admitted" in passed or ("task_resumed" in passed and view.run_at is None)
    has_started |= imported_as not in (None, "PENDING")
    return "RUNNING" if has_started or view.status is Status.IN_PROGRESS else "PENDING"


def show(view: TaskView, milestones: Sequence[Recorded], usual_model: str) -> Json:
    """Milestones that are newer than `view` are left out."""
    earlier = [each for each in milestones if each.version <= view.version]
    first = {type_of(each.event): each.at for each in reversed(earlier)}
    last = {type_of(each.event): each.at for each in earlier}
    told: Json = {}
    for each in earlier:
        told |= each.event.details if isinstance(each.event, e.TaskCreated | e.TaskImported) else {}
    is_completed = view.status is Status.COMPLETED
    is_due = view.run_at is not None and view.run_at <= datetime.now(UTC)
    completed_at = time_of(last.get("task_completed")) or told.get("completedAt")
    return {
        "id": view.id,
        "description": view.description,
        "type": told.get("type") or ("SCHEDULED" if view.run_at or view.schedule else "IMMEDIATE"),
        "status": status_of(view, first, told.get("status")),
        "priority": view.priority.value,
        "control": "USER" if is_with_user(view.status) else "ASSISTANT",
        "createdBy": told.get("createdBy") or ("ASSISTANT" if view.parent else "USER"),
        "model": told.get("model") or msgspec.to_builtins(named(view.models.get(Role.EXECUTOR, usual_model))),
        "createdAt": time_of(view.created_at),
        "updatedAt": time_of(view.updated_at),
        "scheduledFor": told.get("scheduledFor") or time_of(view.run_at),
        "queuedAt": told.get("queuedAt") or (time_of(view.run_at) if is_due else None),
        "executedAt": told.get("executedAt") or time_of(first.get("task_admitted")),
        "completedAt": completed_at if is_completed else None,
        "error": view.reason if view.status is Status.FAILED else None,
        "result": (view.report if view.result is None else view.result) if is_completed else None,
    }


async def show_all(database: Database, views: Sequence[TaskView], usual_model: str) -> list[Json]:
    milestones = defaultdict(list)
    wanted = {"ids": [view.id for view in views], "types": list(MILESTONES)}
    for recorded in map(decode_row, await database.query(_MILESTONES_OF, wanted)):
        milestones[recorded.stream_id].append(recorded)
    return [show(view, milestones[view.id], usual_model) for view in views]


async def find(
    database: Database, workspaces: list[str] | None, statuses: Collection[str], start: int, size: int
) -> tuple[list[TaskView], int]:
    """One page, newest first, and how many there are in all."""
    having = [_HAS_STATUS.get(name) or f"status = '{Status(name).value}'" for name in sorted(statuses)]
    within = "true" if workspaces is None else "workspace = ANY (%(workspaces)s::text[])"
    matching = f"FROM tasks WHERE NOT deleted AND {within} AND ({' OR '.join(having) or 'true'})"
    page = f"SELECT id {matching} ORDER BY created_at DESC, id DESC LIMIT %(size)s OFFSET %(start)s"
    [(ids, total)] = await database.query(
        f"SELECT ARRAY({page}), (SELECT count(*) {matching})",
        {"workspaces": workspaces, "start": start, "size": size},
    )
    found = await listing.find_tasks(database, ids)
    return [view for id_ in ids if (view := found.get(id_))], total


async def files_of(blobs: Blobs, task: Task) -> list[Json]:
    types = dict(enumerate(task.brief.details.get("fileTypes", ())))
    return [
        {
            "id": id_of(task.id, "file", number),
            "name": file.name,
            "type": types.get(number) or mimetypes.guess_type(file.name)[0] or ANY_FILE,
            "size": file.blob.size,
            "data": base64.b64encode(await blobs.get(file.blob)).decode(),
            "taskId": task.id,
            "createdAt": time_of(task.created_at),
            "updatedAt": time_of(task.created_at),
        }
        for number, file in enumerate(task.brief.files)
    ]
