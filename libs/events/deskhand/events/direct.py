"""What a program can do to a sandbox directly, in the screen's own pixels. No model is offered any of it."""

from msgspec import Struct

from deskhand.events.actions import Input, Point, Seconds, _Action

# X's numbers: the three buttons, and the wheel's four ways.
BUTTONS = {"left": 1, "middle": 2, "right": 3}
WHEEL = {"up": 4, "down": 5, "left": 6, "right": 7}


class MoveTo(Struct, frozen=True, tag="move_to"):
    point: Point


class SetButton(Struct, frozen=True, tag="set_button"):
    button: int
    is_down: bool


class SetKey(Struct, frozen=True, tag="set_key"):
    name: str  # One key, as the `key` action names it.
    is_down: bool


class Write(Struct, frozen=True, tag="write"):
    """Key by key. No placeholder is filled in."""

    text: str
    gap_s: Seconds = 0


class Paste(Struct, frozen=True, tag="paste"):
    text: str


class Pause(Struct, frozen=True, tag="pause"):
    duration_s: Seconds


Stroke = MoveTo | SetButton | SetKey | Write | Paste | Pause


class Operate(Input, frozen=True, tag="operate"):
    """It waits for no reaction. What it leaves down stays so until it is let up, or a failure or a fence."""

    strokes: tuple[Stroke, ...]

    @property
    def waits_s(self) -> float:
        pauses = sum(each.duration_s for each in self.strokes if isinstance(each, Pause))
        return pauses + sum(each.gap_s * len(each.text) for each in self.strokes if isinstance(each, Write))


class ShowProgram(_Action, frozen=True, tag="show_program"):
    """Raise and maximise its window, after starting it if it has none."""

    command: tuple[str, ...]
    application: str  # Part of its windows' class, in any case.


class ShowBackground(_Action, frozen=True, tag="show_background"):
    pass


class WriteBytes(_Action, frozen=True, tag="write_bytes"):
    """One chunk of a file. Only the last one replaces what is at `path`."""

    path: str
    upload: str  # Letters and digits, the same for each chunk.
    offset: int
    data: bytes
    is_last: bool


DirectAction = Operate | ShowProgram | ShowBackground | WriteBytes
