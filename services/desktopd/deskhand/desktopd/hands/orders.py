"""What desktopd asks of the hands, and what they answer."""

from msgspec import Struct

from deskhand.desktopd.hands.scale import Box
from deskhand.desktopd.results import Result
from deskhand.events.actions import Input, Point, ScreenAction

PASTE_ABOVE = 200  # Characters.
UNSETTLED_PICTURE = "The screen never settled: it is still changing or loading."


class Order(Struct, frozen=True):
    action: ScreenAction
    seen: tuple[str, ...] = ()  # As in `Act`.
    pressed: Box | None = None  # The control under a click, in the screen's pixels.
    is_secret: bool = False  # If its text has to be pasted, it must not stay in the clipboard.
    # For text that is typed in parts: the whole has one picture before it, and one wait after it.
    resumes: bool = False
    goes_on: bool = False


class Reaction(Struct, frozen=True):
    changed: bool = True
    settled: bool = True

    @property
    def text(self) -> str:
        if not self.settled:
            return "Done, but the screen never settled: it is still changing or loading."
        return "OK" if self.changed else "Done, but nothing changed on the screen."


class Performed(Struct, frozen=True):
    result: Result
    reaction: Reaction | None = None  # For an input that ran.


def aimed_at(action: Input) -> list[Point]:
    named = (getattr(action, name, None) for name in ("start_coordinate", "coordinate"))
    return [point for point in named if point is not None]
