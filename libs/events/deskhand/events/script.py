"""What a routine does, and one run of it. Stored for good: a new field needs a default.

Every text of a step may hold `{{name}}` for a value, and typed text `{{secret:NAME}}`. Unknown fields
are refused, so that a slip in a file is named and an older worker leaves a newer routine alone.
"""

from typing import Literal

from msgspec import Struct

from deskhand.events.values import File

Verb = Literal[
    "open",  # The address `text`.
    "click",
    "double_click",
    "triple_click",
    "right_click",
    "middle_click",
    "hover",
    "drag",
    "scroll",  # In the direction `text`.
    "fill",  # Make the field hold `text`, and nothing else.
    "choose",  # The option `text` of a list.
    "tick",  # Set a box: `text` is yes or no.
    "type",  # `text`, wherever the keyboard is.
    "press",  # The keys `text`.
    "read",  # A field's value, or what stands in the page where `text` has `{{into}}`.
    "pause",  # For `times` seconds, where nothing on the screen says when to go on.
    "run",  # The shell command `text`.
    "run_python",
    "run_node",
    "edit",  # A call to the text editor, with `arguments`.
]
ROUTINE_CALL = "routine"  # The name of each call that a routine makes.
REPEATABLE: tuple[Verb, ...] = ("open", "hover", "fill", "choose", "tick", "read", "pause")
OFF_SCREEN: tuple[Verb, ...] = ("run", "run_python", "run_node", "edit")


class _Part(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Target(_Part, frozen=True):
    """A page's control, by its role and name; or else a place, by the picture of it."""

    role: str = ""
    name: str = ""
    near: str = ""  # The text around it. This and `handle` only tell namesakes apart.
    handle: str = ""  # Its id or name in the page's source.
    picture: str = ""
    at: tuple[int, int] | None = None  # The spot, from the picture's corner. Its middle, if not given.


class Sign(_Part, frozen=True):
    """Something that the screen shows. All that is given must hold; each text is looked for as a part."""

    window: str = ""  # The program in front.
    title: str = ""  # Of that window.
    url: str = ""
    text: str = ""  # In the page.
    control: Target | None = None
    holds: str | None = None  # The whole value of `control`, or of any field if there is none.
    absent: bool = False  # The reverse.


class RoutineStep(_Part, frozen=True):
    """Finding its target is part of its guard, and a field's value or an exit code part of its check."""

    do: Verb
    target: Target | None = None
    text: str = ""
    to: Target | None = None  # Where a drag ends.
    holding: str = ""  # Modifier keys.
    times: int = 1
    into: str = ""  # The output that a `read` gives.
    arguments: dict[str, str] = {}
    guard: tuple[Sign, ...] = ()
    check: tuple[Sign, ...] = ()
    commits: bool = False  # It may change something outside the desktop, so it is never repeated blindly.
    optional: bool = False  # Left out if the next step is ready and this one is not.
    approval: str = ""  # Why a person must approve it each time.
    note: str = ""
    picture: str = ""  # For people: how the place looked when it was taught.


class Param(_Part, frozen=True):
    name: str
    example: str | None = None  # What the teaching run used.
    default: str | None = None


class Script(_Part, frozen=True):
    description: str = ""  # The job in words, for people and for a model that repairs it.
    params: tuple[Param, ...] = ()
    key: str = ""  # The parameter that tells one row from another.
    computer: str = ""  # The named one that it needs.
    setup: tuple[RoutineStep, ...] = ()  # On a new desktop.
    between: tuple[RoutineStep, ...] | None = None  # Instead, on one that has just done a row. None: never.
    steps: tuple[RoutineStep, ...] = ()
    verify: str = ""  # A command that changes nothing, and exits 0 only once the application has the row.
    patience_s: float = 20.0  # For each guard and check.
    makes_files: bool = False  # Its results are in ~/outputs.


class BatchRow(Struct, frozen=True):
    batch: str
    number: int  # In the source file.
    attempt: int = 1


class Play(Struct, frozen=True):
    """All that a task needs to play a routine, so that its history stands without the routine."""

    routine: str  # An id.
    name: str
    version: int
    script: Script
    pictures: tuple[File, ...] = ()
    values: dict[str, str] = {}
    repair: bool = True  # A step that fails may go to the model.
    row: BatchRow | None = None
    verify_first: bool = False  # An earlier try may have entered it.
