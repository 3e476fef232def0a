"""A routine: a name for a line of versions. A version never changes, and the last is the one that plays."""

from datetime import datetime
from typing import Literal, assert_never

from msgspec import Struct
from msgspec.structs import replace

from deskhand.events.script import Param, Script
from deskhand.events.team.records import Record, Stream
from deskhand.events.team.schedules import GivenBudget
from deskhand.events.values import Blob, File, Priority

MOST_FILE_BYTES = 16 * 1024 * 1024

# From a task, from a file, from a play's accepted repairs, or an older version once more.
Origin = Literal["saved", "edited", "repaired", "restored"]


class PlayOptions(Struct, frozen=True):
    """What a run, or each row of a batch, may choose beside its values."""

    repair: bool = True
    priority: Priority = Priority.MEDIUM
    budget: GivenBudget = GivenBudget()
    labels: tuple[str, ...] = ()
    models: dict[str, str] = {}
    bot: str | None = None  # A name or an id.
    computer: str | None = None  # None leaves the choice to the routine, and then to the bot.


class RoutineCreated(Struct, frozen=True, tag="routine_created"):
    name: str
    workspace: str


class VersionAdded(Struct, frozen=True, tag="routine_version_added"):
    number: int
    origin: Origin
    script: Script
    pictures: tuple[File, ...] = ()
    files: tuple[File, ...] = ()  # Each play finds them in ~/inputs.
    source: Blob | None = None  # The file as a person wrote it, comments and all.
    values: dict[str, str] = {}  # What the teaching run has entered.
    secrets: tuple[str, ...] = ()  # The names of those that it cannot do without.
    task: str | None = None  # That taught or repaired it.
    note: str = ""
    remarks: tuple[str, ...] = ()  # What compiling it had to say.


class RoutineRenamed(Struct, frozen=True, tag="routine_renamed"):
    name: str


class RoutineDeleted(Struct, frozen=True, tag="routine_deleted"):
    pass


RoutineEvent = RoutineCreated | VersionAdded | RoutineRenamed | RoutineDeleted


class Version(VersionAdded, frozen=True, kw_only=True):
    """As the log has it."""

    created_at: datetime
    created_by: str


class Routine(Record, frozen=True, kw_only=True):
    """With what a list shows of its last version. The versions themselves are read from the log."""

    latest: int = 0
    description: str = ""
    params: tuple[Param, ...] = ()
    key: str = ""
    steps: int = 0
    verifies: bool = False


def evolve_routine(routine: Routine, event: RoutineEvent) -> Routine:
    match event:
        case RoutineCreated(name, workspace):
            return replace(routine, name=name, workspace=workspace)
        case VersionAdded(number, _, script):
            routine = replace(routine, latest=number, description=script.description, params=script.params)
            return replace(routine, key=script.key, steps=len(script.steps), verifies=bool(script.verify))
        case RoutineRenamed(name):
            return replace(routine, name=name)
        case RoutineDeleted():
            return replace(routine, deleted=True)
        case _:
            assert_never(event)


ROUTINES: Stream[Routine, RoutineEvent] = Stream("routine", Routine, RoutineEvent, evolve_routine)
