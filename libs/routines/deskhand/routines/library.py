"""A workspace's routines and their versions, in the log."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from deskhand.events.commands import Forbidden
from deskhand.events.script import OFF_SCREEN, Script
from deskhand.events.team.routine_views import VersionSummary
from deskhand.events.team.routines import (
    ROUTINES,
    Origin,
    Routine,
    RoutineCreated,
    RoutineEvent,
    Version,
    VersionAdded,
)
from deskhand.events.values import File
from deskhand.routines.preparing import secrets_in
from deskhand.store import newer, records, secrets
from deskhand.store.blobs import Blobs
from deskhand.store.database import Database

_VERSIONS = """
    FROM events WHERE (stream_kind, stream_id, type) = ('routine', %(id)s, 'routine_version_added')
"""
# A version's event comes after its number, and only by as many as there were renames.
_ONE = f"""
    SELECT at, actor, data::text {_VERSIONS} AND version > %(number)s AND (data -> 'number')::int = %(number)s
    ORDER BY version LIMIT 1
"""
_BY_CAUSE = f"SELECT (data -> 'number')::int {_VERSIONS} AND cause = %(cause)s"
_SUMMARIES = f"""
    SELECT (data -> 'number')::int, data ->> 'origin', data ->> 'note', data ->> 'task', at, actor
    {_VERSIONS} AND (data -> 'number')::int < %(before)s ORDER BY version DESC LIMIT %(limit)s
"""
_FIRST_CHANGE = f"""
    SELECT min((data -> 'number')::int) {_VERSIONS}
        AND (data -> 'number')::int > %(number)s AND data ->> 'origin' <> 'repaired'
"""
_TAUGHT = f"SELECT DISTINCT (data -> 'values')::text {_VERSIONS} AND data -> 'values' <> '{{}}'"


class NoSuchVersion(Forbidden):
    pass


class Outdated(Forbidden):
    """The routine has been deleted, or has moved on from the version that a change was made to."""


class Draft(Struct, frozen=True):
    """A version before it has its number. What is None is taken over from the one before it."""

    origin: Origin
    script: Script
    pictures: Mapping[str, bytes] = {}
    note: str = ""
    task: str | None = None
    remarks: Sequence[str] = ()
    source: str | None = None  # Only ever its own.
    files: tuple[File, ...] | None = None
    values: dict[str, str] | None = None


async def add_version(
    database: Database,
    routine: Routine,
    draft: Draft,
    actor: str,
    cause: str,
    *,
    only_after: int | None = None,
) -> int:
    """Returns its number, also when `cause` has added it already. Creates a routine that is not stored yet.

    Raises `Outdated` if the routine is deleted, or its latest version is not `only_after`.
    """
    if (number := await added_by(database, routine.id, cause)) is not None:
        return number
    _require_current(routine := await _fresh(database, routine), only_after)
    added = await _event_for(database, routine, draft)

    def decide(now: Routine) -> list[RoutineEvent]:
        _require_current(now, only_after)
        created = [] if now.version else [RoutineCreated(routine.name, routine.workspace)]
        return [*created, replace(added, number=now.latest + 1)]

    await records.change(database, ROUTINES, routine.id, decide, actor, cause)
    number = await added_by(database, routine.id, cause)
    assert number is not None
    return number


async def added_by(database: Database, routine_id: str, cause: str) -> int | None:
    rows = await database.query(_BY_CAUSE, {"id": routine_id, "cause": cause})
    return rows[0][0] if rows else None


async def load_version(database: Database, routine: Routine, number: int | None = None) -> Version:
    """The latest, if no number is given. Raises `NoSuchVersion`."""
    if routine.deleted:
        raise NoSuchVersion("The routine has been deleted.")
    if not routine.latest:
        raise NoSuchVersion(
            f"The routine {routine.name} is empty. Save a task or import a file under its name."
        )
    number = routine.latest if number is None else number
    rows = await database.query(_ONE, {"id": routine.id, "number": number}) if 0 < number < 2**31 else []
    if not rows:
        raise NoSuchVersion(
            f"The routine {routine.name} has versions 1 to {routine.latest}, and no {number}."
        )
    [(at, actor, data)] = rows
    return Version(
        **asdict(newer.decoded(data, VersionAdded)), created_at=at.astimezone(UTC), created_by=actor
    )


async def last_repair_of(database: Database, routine: Routine, number: int) -> int:
    """The last of the repairs that follow straight on that version, or itself."""
    [(changed,)] = await database.query(_FIRST_CHANGE, {"id": routine.id, "number": number})
    return max(number, routine.latest) if changed is None else int(changed) - 1


async def pictures_of(blobs: Blobs, pictures: Sequence[File]) -> dict[str, bytes]:
    return {each.name: await blobs.get(each.blob) for each in pictures}


async def summaries(database: Database, routine_id: str, before: int, limit: int) -> list[VersionSummary]:
    """Newest first."""
    rows = await database.query(_SUMMARIES, {"id": routine_id, "before": before, "limit": limit})
    return [
        VersionSummary(number, origin, note, task, at.astimezone(UTC), actor)
        for number, origin, note, task, at, actor in rows
    ]


async def teaching_values(database: Database, routine_id: str) -> list[dict[str, str]]:
    """Of each run that taught it, by parameter. The application has those rows already."""
    rows = await database.query(_TAUGHT, {"id": routine_id})
    return [msgspec.json.decode(values, type=dict[str, str]) for (values,) in rows]


async def _fresh(database: Database, routine: Routine) -> Routine:
    return await records.get(database, ROUTINES, routine.id) if routine.version else routine


def _require_current(routine: Routine, only_after: int | None) -> None:
    if routine.deleted:
        raise Outdated("The routine has been deleted.")
    if only_after not in (None, routine.latest):
        raise Outdated(
            f"The routine {routine.name} is at version {routine.latest}, and the change was made to version "
            f"{only_after}. Make it again on the newer one."
        )


async def _event_for(database: Database, routine: Routine, draft: Draft) -> VersionAdded:
    blobs, script = Blobs(database), draft.script
    last = await load_version(database, routine) if routine.latest else VersionAdded(0, "saved", Script())
    stored = await blobs.put_all(*draft.pictures.values())
    known = {each.name for each in await secrets.usable_in(database, routine.workspace)}
    return VersionAdded(
        number=routine.latest + 1,
        origin=draft.origin,
        script=script,
        pictures=tuple(File(name, blob) for name, blob in zip(draft.pictures, stored, strict=True)),
        files=last.files if draft.files is None else draft.files,
        source=None if draft.source is None else await blobs.put(draft.source.encode()),
        values=_renamed(last.values, script) if draft.values is None else draft.values,
        secrets=tuple(sorted({*secrets_in(script), *(_variables_in(script) & {*known, *last.secrets})})),
        task=draft.task,
        note=draft.note,
        remarks=tuple(draft.remarks),
    )


def _renamed(values: dict[str, str], script: Script) -> dict[str, str]:
    """A parameter that an edit has renamed is known by its example."""
    known = {each.name: each.example for each in script.params if each.example in values.values()}
    return {name: value for name, value in known.items() if value is not None} | values


def _variables_in(script: Script) -> set[str]:
    """A command finds secrets in its environment, and would go on with nothing where one is gone."""
    steps = (*script.setup, *(script.between or ()), *script.steps)
    code = "\n".join([script.verify, *(step.text for step in steps if step.do in OFF_SCREEN)])
    return set(re.findall(r"""(?:\$\{?|\benv\.|\b(?:env|environ|environ\.get|getenv)[\[(]['"])(\w+)""", code))
