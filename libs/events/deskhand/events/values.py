"""The words that events, commands and states are made of."""

import re
from enum import StrEnum
from typing import Any, Literal, Self

from msgspec import Struct

DEFAULT = "default"  # The id and the name of the bot and the workspace that are always there.
OWNER = "owner"  # The actor who holds the installation's own token.
ACTOR_PREFIX = "token:"  # Of every other actor who is a person or a program.
_TERMINAL = re.compile("term|rxvt|konsole|kitty|alacritty|tilix|^st(-|$)", re.IGNORECASE)

Intent = Literal["answer", "desktop", "app_create", "research"]
PlanningFor = Literal["start", "setback", "rejection", "follow_up"]
Verdict = Literal["success", "retry", "replan", "needs_help", "fail"]
Outcome = Literal["ok", "failed", "not_run", "unknown"]
Kind = Literal["throwaway", "persistent", "attached"]
Aim = Literal["step", "check", "verify", "confirm"]  # Of a routine's call. The last follows all its steps.
Mark = Literal[
    "seen", "verified", "repaired", "by_person", "skipped", "missed"
]  # How a played step is known.
Recourse = Literal["again", "start_over", "verify", "model", "person", "doubt", "stop"]
Ability = Literal["shell", "browser", "root"]  # Beyond a screen. A shell brings the editor and files.
Fault = Literal[
    "transient",  # Worth the same request again, later.
    "too_long",  # The conversation must be compacted first.
    "stale_thinking",  # The provider rejects the thinking blocks that were replayed.
    "model_withheld",  # The account may not use this model; another can stand in.
    "rejected",  # Only a person can mend it: a key, a bill, a setting.
]


class Role(StrEnum):
    SCHEDULER = "scheduler"
    PLANNER = "planner"
    EXECUTOR = "executor"
    REFLECTOR = "reflector"
    SUMMARIZER = "summarizer"
    NOTIFIER = "notifier"  # Runs inside the scheduler. A role of its own, so that it delays no fence.


MODEL_ROLES = (Role.PLANNER, Role.EXECUTOR, Role.REFLECTOR, Role.SUMMARIZER)


class _AnyCase(StrEnum):
    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        return cls.__members__.get(str(value).upper())


class Status(_AnyCase):
    PENDING = "PENDING"
    IN_PROGRESS = "IN_PROGRESS"
    PAUSED = "PAUSED"
    NEEDS_HELP = "NEEDS_HELP"
    NEEDS_REVIEW = "NEEDS_REVIEW"
    COMPLETED = "COMPLETED"
    CANCELLED = "CANCELLED"
    FAILED = "FAILED"

    @property
    def waits_for_person(self) -> bool:
        return self in (Status.PAUSED, Status.NEEDS_HELP, Status.NEEDS_REVIEW)

    @property
    def ended(self) -> bool:
        return self in (Status.COMPLETED, Status.CANCELLED, Status.FAILED)


class Priority(_AnyCase):
    LOW = "LOW"
    MEDIUM = "MEDIUM"
    HIGH = "HIGH"
    URGENT = "URGENT"


class Blob(Struct, frozen=True):
    """Bytes kept beside the log. Appending an event that holds one keeps them alive."""

    sha256: str
    size: int


class File(Struct, frozen=True):
    name: str
    blob: Blob
    executable: bool = False


class Step(Struct, frozen=True):
    goal: str
    check: str


class Wanted(Struct, frozen=True):
    """The named computer that a task asks for."""

    id: str
    name: str
    kind: Kind


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
    """Calls to `tool` whose input matches `pattern` wait for a person's approval."""

    tool: str
    pattern: str = ""
    reason: str = ""


class BotBrief(Struct, frozen=True):
    """A bot as it stood when it was given a task."""

    id: str
    name: str
    prompt: str = ""
    tools: tuple[str, ...] = ("*",)  # Patterns of the names that it may call.
    rules: tuple[Rule, ...] = ()
    computers: tuple[Wanted, ...] = ()
    servers: tuple[str, ...] = ()  # The ids of its MCP servers.
    coordinator: bool = False


class Parent(Struct, frozen=True):
    task: str
    depth: int  # 1 for a task that a person's own task handed over.
    voices: tuple[str, ...] = ()  # Who had steered the tasks above it.


class Budget(Struct, frozen=True):
    """What a task may spend before it waits for a person to allow more."""

    usd: float = 5.0
    turns: int = 200
    seconds: float = 3600.0

    def changed(self, usd: float | None, turns: int | None, seconds: float | None) -> "Budget":
        return Budget(usd or self.usd, turns or self.turns, seconds or self.seconds)


class Limits(Struct, frozen=True):
    """Stored with each task, so that changing a setting never changes what its history means."""

    attempts: int = 3
    replans: int = 2
    unusable_replies: int = 3
    model_retry_s: float = 900.0
    computer_hold_s: float = 1800.0
    preview_hold_s: float = 0.0
    depth: int = 3  # Of tasks handed over by tasks.
    children: int = 50
    context_images: int = 40
    context_tokens: int = 150_000
    context_bytes: int = 16_000_000  # Base64 adds a third, and a request may hold 32 MB.


class Usage(Struct, frozen=True):
    input_tokens: int = 0  # Cache reads and writes included.
    output_tokens: int = 0
    model_calls: int = 0
    usd: float = 0.0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.model_calls + other.model_calls,
            round(self.usd + other.usd, 8),
            self.cache_read_tokens + other.cache_read_tokens,
            self.cache_write_tokens + other.cache_write_tokens,
        )


class Request(Struct, frozen=True):
    """All that it takes to build one model request again, byte for byte."""

    builder: int
    sha256: str
    model: str
    max_tokens: int
    setup: Blob  # The system prompt, tools and output format.
    prompt: Blob  # The one user message that this request adds.
    images: tuple[Blob, ...] = ()  # Those that the prompt shows.
    previous: int | None = None  # The version of the reply that it follows in its conversation.
    thinking_after: int = 0  # Replies up to this version were sent without their thinking.
    dialect: dict[str, Any] = {}  # What the builder has to know about the model.
    # Where this model needs its conversation compacted, if that is before the task's own limits.
    context_tokens: int | None = None
    context_images: int | None = None


class Call(Struct, frozen=True):
    id: str  # The provider's: it pairs a result with its call, and nothing else rests on it.
    name: str
    input: dict[str, Any]
    toolset: str | None = None


class Piece(Struct, frozen=True):
    """Of an imported message. One that is `missing` could not be read, and its text says why."""

    kind: Literal["text", "thinking", "sealed_thinking", "image", "document", "call", "missing"]
    text: str = ""  # For a call, what it does, in words.
    call: Call | None = None
    image: Blob | None = None
    pixels: tuple[int, int] | None = None  # The image's width and height.
    file: File | None = None
    media_type: str = ""
    signature: str = ""  # The provider's, on thinking. It is all that there is of sealed thinking.


class Passage(Struct, frozen=True):
    """Pieces that are the speaker's own, the result of the call `call_id`, or a person's doings."""

    kind: Literal["own", "result", "take_over"]
    pieces: tuple[Piece, ...]
    call_id: str = ""
    failed: bool = False


class Look(Struct, frozen=True):
    """Something that the reflector wants to see for itself."""

    kind: Literal["file", "page", "command"]
    target: str = ""


class Gesture(Struct, frozen=True):
    """One thing that a person did. It never holds what they typed or pasted."""

    action: Literal[
        "click", "double_click", "right_click", "middle_click", "drag", "scroll", "type", "key", "paste"
    ]
    coordinate: tuple[int, int] | None = None  # In the model's screenshot.
    end: tuple[int, int] | None = None  # Of a drag.
    key: str | None = None  # A key or chord that is not text, or a scroll's direction.
    count: int = 1  # Characters, presses or notches.


class Window(Struct, frozen=True):
    title: str
    application: str
    box: tuple[int, int, int, int]  # x, y, width, height


def is_terminal(window: Window | None) -> bool:
    return window is not None and _TERMINAL.search(window.application) is not None


class Control(Struct, frozen=True, omit_defaults=True):
    role: str  # As the accessibility tree has it, or "password".
    name: str
    box: tuple[int, int, int, int]  # x, y, width, height
    near: str = ""  # The text around it.
    handle: str = ""  # Its id or name in the page's source.
    namesakes: int = 0  # How many others in the page look as if they had its role and name.
    kind: Literal["", "text", "list", "box"] = ""  # What it takes: typing, one of its options, or a tick.
    holds: str | None = None  # After the input: its text, its option, or yes or no. Never a password.


class PageSeen(Struct, frozen=True, omit_defaults=True):
    url: str
    title: str
    appeared: tuple[str, ...] = ()  # Some of the lines that are new since the page was last seen.
    dialog: str = ""  # The first line of the alert, confirmation or prompt that is open.


class Trace(Struct, frozen=True, omit_defaults=True):
    """What it takes, beyond the screen, to make a routine's step of an action.

    A wait or a look has one only if something has changed, which is then the late effect of an input.
    """

    before: PageSeen | None = None
    after: PageSeen | None = None
    window_after: Window | None = None
    fields: tuple[Control | None, ...] = ()  # What had the keyboard, for each part between tabs and newlines.
    sent: bool = False  # The page answered with a request that may change something.
    sent_before: bool = False  # It sent one since the last trace, before this input.


class Played(Struct, frozen=True):
    """How far a routine's step came. Before `action`, nothing has reached the screen."""

    reached: Literal["guard", "action", "check", "end"]
    skipped: bool = False
    read: str | None = None


class Load(Struct, frozen=True):
    cpu_s: float  # Since the desktop started.
    memory_bytes: int


class Result(Struct, frozen=True):
    outcome: Outcome
    text: str
    image: Blob | None = None
    before: Blob | None = None  # The screen just before an input.
    window: Window | None = None  # Where an input went.
    control: Control | None = None  # What it was aimed at, where the page says.
    exit_code: int | None = None
    output: Blob | None = None  # All that a command printed, where `text` is cut.
    blocked: tuple[str, ...] = ()  # A sentence for each address refused since the last action.
    trace: Trace | None = None
    played: Played | None = None
