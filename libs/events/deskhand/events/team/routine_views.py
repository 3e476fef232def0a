"""What the HTTP API shows of routines. These shapes are public: fields are only added."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from deskhand.events.script import Verb
from deskhand.events.team.routines import Origin

Part = Literal["setup", "between", "steps"]


class ParamView(Struct, frozen=True):
    name: str
    example: str | None
    default: str | None  # With None, a run must give a value.


class RoutineView(Struct, frozen=True):
    id: str
    name: str
    workspace: str
    version: int  # The one that plays. 0 while it has none.
    description: str
    params: tuple[ParamView, ...]
    key: str | None
    steps: int  # In the part that repeats.
    verifies: bool
    created_at: datetime
    created_by: str
    updated_at: datetime


class RoutineStepView(Struct, frozen=True):
    part: Part
    do: Verb
    goal: str
    guard: tuple[str, ...]
    check: str
    commits: bool
    optional: bool
    approval: str | None
    note: str | None
    picture: str | None  # Its name.


class ScriptView(Struct, frozen=True):
    description: str
    params: tuple[ParamView, ...]
    key: str | None
    computer: str | None
    verify: str | None
    outputs: tuple[str, ...]
    steps: tuple[RoutineStepView, ...]
    remarks: tuple[str, ...]  # What compiling it had to say.


class VersionSummary(Struct, frozen=True):
    number: int
    origin: Origin
    note: str
    task: str | None
    created_at: datetime
    created_by: str


class VersionView(VersionSummary, frozen=True):
    routine: str
    script: ScriptView
    secrets: tuple[str, ...]
    files: tuple[str, ...]


class ProposalView(Struct, frozen=True):
    """What saving a task with the proposed parameters would give."""

    script: ScriptView
    pictures: dict[str, bytes]  # PNG, by name.
