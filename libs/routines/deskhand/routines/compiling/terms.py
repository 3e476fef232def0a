"""What goes into compiling, what comes out, and what it works on in between."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from msgspec import Struct

from deskhand.events.actions import Action, Point
from deskhand.events.desk import PLACEHOLDER
from deskhand.events.script import OFF_SCREEN, Script, Verb
from deskhand.events.values import Blob, Control, PageSeen, Result, Window, is_terminal

Frames = Callable[[Blob], bytes | None]
CLICKS: tuple[Verb, ...] = ("click", "double_click", "triple_click", "right_click", "middle_click")
ENTRIES: tuple[Verb, ...] = ("fill", "choose", "tick")
_TEXT_ROLES = ("textbox", "searchbox", "password", "spinbutton")
_DRAWN_ROLES = ("canvas", "application", "slider", "video")
_PRESSED_ROLE = re.compile(r"button|link|tab|option|radio|switch|menuitem\w*|\w*box|treeitem|disclosure\w*")
_ICON_SIZE, _CAPTION_CHARS = 64, 40


class Uncompilable(Exception):
    """The message names the cause, and what to do."""


class Wishes(Struct, frozen=True):
    params: dict[str, str] = {}  # By name, what the teaching run used.
    outputs: dict[str, str] = {}  # By name, what it saw.
    verify: str | None = None  # None keeps the task's own.
    key: str = ""


class Compiled(Struct, frozen=True):
    script: Script
    pictures: dict[str, bytes] = {}
    notes: list[str] = []  # What a person should know before they trust it.


class Deed(Struct, frozen=True):
    """A call that ran, or a person's gesture in the same words."""

    action: Action
    result: Result
    reply: int  # The version of the event that asked for it.
    attempt: int = 0  # How many verdicts had gone against the run.
    desktop: int = 0  # How many it had lost.
    home: int = 0  # How many of those took the files with them.


@dataclass(eq=False)
class Move:
    """A step in the making. Its texts are still those of the teaching run."""

    do: Verb
    deed: Deed
    text: str = ""
    control: Control | None = None
    point: Point | None = None
    end: Point | None = None
    holding: str = ""
    times: int = 1
    into: str = ""
    arguments: dict[str, str] = field(default_factory=dict)
    before: PageSeen | None = None
    after: PageSeen | None = None
    window_after: Window | None = None
    known: tuple[str, ...] = ()  # Lines that the page had before it.
    appeared: list[str] = field(default_factory=list)
    looked_at: list[str] = field(default_factory=list)  # Lines that were read off the page after it.
    sent: bool = False
    waited_s: float = 0.0  # After it.
    launches: bool = False  # A command that leaves something running.
    typed_before: str = ""  # Into the same terminal.
    has_value: bool = False

    @property
    def window(self) -> Window | None:
        return self.deed.result.window

    @property
    def is_traced(self) -> bool:
        """Then `sent` can be believed."""
        return self.after is not None and self.deed.result.trace is not None

    @property
    def is_off_screen(self) -> bool:
        return self.do in OFF_SCREEN

    @property
    def in_browser(self) -> bool:
        application = self.window.application.lower() if self.window else ""
        return self.do in ("open", "read") or bool(self.control or self.before) or "chrom" in application

    @property
    def in_terminal(self) -> bool:
        return is_terminal(self.window)

    @property
    def is_on_surface(self) -> bool:
        """On a canvas, a map or a whole panel, where the control's middle will not do."""
        if (control := self.control) is None or self.kind or _PRESSED_ROLE.fullmatch(control.role):
            return False
        has_caption = control.role != "image" and 0 < len(control.name) <= _CAPTION_CHARS
        is_large = min(control.box[2:]) > _ICON_SIZE
        return control.role in _DRAWN_ROLES or (is_large and not has_caption)

    @property
    def types_secret(self) -> bool:
        return self.do in ("fill", "type") and bool(PLACEHOLDER.search(self.text))

    @property
    def kind(self) -> str:
        return kind_of(self.control)

    @property
    def place(self) -> tuple[str, ...] | None:
        """The same for two moves on one control."""
        if (control := self.control) is None:
            return None
        is_told_by_name = control.name and not control.namesakes
        rest = () if is_told_by_name else (control.near,) if control.handle or control.near else control.box
        return (control.role, control.name, control.handle, *map(str, rest))

    def presses(self, pattern: str) -> bool:
        return self.do == "press" and bool(re.fullmatch(pattern, self.text, re.IGNORECASE))


def kind_of(control: Control | None) -> str:
    """Earlier releases recorded only the role."""
    if control is None:
        return ""
    return control.kind or ("text" if control.role in _TEXT_ROLES else "")


def quoted(text: str) -> str:
    line = " ".join(text.split())
    return f"“{line[:79]}…”" if len(line) > 80 else f"“{line}”"
