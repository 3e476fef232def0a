"""What can be done to a computer. Tags and fields are the model's own, so a call converts directly."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from deskhand.events.script import RoutineStep, Sign

Number = Annotated[int, Meta(ge=-(10**9), le=10**9)]  # The bus cannot carry just any integer.
Count = Annotated[int, Meta(ge=0, le=10**9)]
Point = tuple[Number, Number]
Seconds = Annotated[float, Meta(ge=0, le=300)]


class _Action(Struct, frozen=True, tag_field="action", forbid_unknown_fields=True):
    pass


class Screenshot(_Action, frozen=True, tag="screenshot"):
    pass


class Zoom(_Action, frozen=True, tag="zoom"):
    region: tuple[Number, Number, Number, Number]


class CursorPosition(_Action, frozen=True, tag="cursor_position"):
    pass


class Wait(_Action, frozen=True, tag="wait"):
    duration: Seconds


class Input(_Action, frozen=True):
    """Reaches the keyboard or the pointer, so it is only right on the screen that the model saw."""


class Click(Input, frozen=True):
    coordinate: Point | None = None
    text: str | None = None  # Modifiers to hold, such as "ctrl+shift".


class LeftClick(Click, frozen=True, tag="left_click"):
    pass


class RightClick(Click, frozen=True, tag="right_click"):
    pass


class MiddleClick(Click, frozen=True, tag="middle_click"):
    pass


class DoubleClick(Click, frozen=True, tag="double_click"):
    pass


class TripleClick(Click, frozen=True, tag="triple_click"):
    pass


class LeftClickDrag(Input, frozen=True, tag="left_click_drag"):
    start_coordinate: Point
    coordinate: Point
    text: str | None = None


class LeftMouseDown(Input, frozen=True, tag="left_mouse_down"):
    pass


class LeftMouseUp(Input, frozen=True, tag="left_mouse_up"):
    pass


class MouseMove(Input, frozen=True, tag="mouse_move"):
    coordinate: Point


class Scroll(Input, frozen=True, tag="scroll"):
    scroll_direction: Literal["up", "down", "left", "right"]
    scroll_amount: Annotated[int, Meta(ge=0, le=1000)]
    coordinate: Point | None = None
    text: str | None = None


class Type(Input, frozen=True, tag="type"):
    text: str


class Key(Input, frozen=True, tag="key"):
    text: str
    repeat: Annotated[int, Meta(ge=1, le=100)] = 1


class HoldKey(Input, frozen=True, tag="hold_key"):
    text: str
    duration: Seconds


class Bash(_Action, frozen=True, tag="bash"):
    command: str | None = None
    restart: bool = False


class RunPython(_Action, frozen=True, tag="run_python"):
    code: str


class RunNode(_Action, frozen=True, tag="run_node"):
    code: str


class Verify(_Action, frozen=True, tag="verify"):
    """A task's own check, in a new shell that nothing the model did has shaped. No model can call it."""

    command: str


class BrowserOpen(_Action, frozen=True, tag="browser_open"):
    url: str


class BrowserText(_Action, frozen=True, tag="browser_text"):
    offset: Count = 0  # In characters, for a page too long for one result.


class BrowserControls(_Action, frozen=True, tag="browser_controls"):
    pass


class ViewFile(_Action, frozen=True, tag="view"):
    path: str
    view_range: tuple[Number, Number] | None = None


class CreateFile(_Action, frozen=True, tag="create"):
    path: str
    file_text: str


class ReplaceText(_Action, frozen=True, tag="str_replace"):
    path: str
    old_str: str
    new_str: str = ""


class InsertText(_Action, frozen=True, tag="insert"):
    path: str
    insert_line: Count
    insert_text: str


class Piece(Struct, frozen=True):
    """Part of a step's text. In a `value`, no character is a key and no placeholder is filled in."""

    text: str
    kind: Literal["text", "value", "hole"] = "text"  # A hole is what a `read` looks for.


class PlayStep(_Action, frozen=True, tag="play_step"):
    """Wait for the guard, act once, and wait for the check. No model can call it.

    Its values are filled in. The answer's `played` says how far it came, and a failure has a picture.
    """

    step: RoutineStep
    pieces: tuple[Piece, ...] = ()  # Its text.
    pictures: dict[str, bytes] = {}
    patience_s: Seconds = 20.0
    only_check: bool = False  # Someone else may have done it.
    filled: tuple[Sign, ...] = ()  # Fields that must still hold their values, where they are in the page.
    following: RoutineStep | None = None  # For an optional step, the next one that is not.


ScreenAction = (
    Screenshot
    | Zoom
    | CursorPosition
    | Wait
    | LeftClick
    | RightClick
    | MiddleClick
    | DoubleClick
    | TripleClick
    | LeftClickDrag
    | LeftMouseDown
    | LeftMouseUp
    | MouseMove
    | Scroll
    | Type
    | Key
    | HoldKey
)
EditorAction = ViewFile | CreateFile | ReplaceText | InsertText
ShellAction = Bash | RunPython | RunNode | Verify
BrowserAction = BrowserOpen | BrowserText | BrowserControls
Action = ScreenAction | ShellAction | EditorAction | BrowserAction | PlayStep
