"""What a routine's step asks of the hands, and what they find. Points are in the screen's pixels."""

from msgspec import Struct

from deskhand.desktopd.hands.scale import Box
from deskhand.events.actions import Point, ScreenAction


class Cue(Struct, frozen=True):
    """Input after which nothing is waited for. With only a `point`, the pointer goes there."""

    action: ScreenAction | None = None
    point: Point | None = None
    end: Point | None = None  # Of a drag.
    insert: str | None = None  # Text in which no character is a key.
    replaces: bool = False  # All that the field holds.
    is_secret: bool = False
    marks_end: bool = False  # With the right Shift key, by which a page knows that it has had the rest.


class Match(Struct, frozen=True):
    point: Point
    box: Box
