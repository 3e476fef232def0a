"""Pictures of targets, to find them by, and of steps, for people."""

import hashlib
import io
from collections.abc import Sequence

from PIL import Image

from deskhand.events.actions import Point
from deskhand.events.script import Target
from deskhand.routines.compiling.terms import Frames, Move, Uncompilable

_SHOWN = (360, 140)
_COLOURS = 64


class Album:
    """Named by their content, so that a repair never takes the name of an older picture."""

    def __init__(self, frames: Frames, moves: Sequence[Move], notes: list[str]) -> None:
        """`moves` are all that were made, since one that is dropped may have left a secret on the screen."""
        self.pictures: dict[str, bytes] = {}
        self._frames, self._notes = frames, notes
        self._order = {id(move.deed): number for number, move in reversed(list(enumerate(moves)))}
        self._exposed = [
            move
            for move in moves
            if move.types_secret and not (move.control and move.control.role == "password")
        ]

    def for_people(self, move: Move) -> str:
        frame = None if self._secrets_before(move) or move.do in ("open", "read") else self._frame(move)
        if frame is None:
            return ""
        with Image.open(io.BytesIO(frame)) as opened:
            image = opened.convert("RGB")
        if centre := _centre_of(move):
            left, top = (
                max(0, min(at - size // 2, whole - size))
                for at, size, whole in zip(centre, _SHOWN, image.size, strict=True)
            )
            image = image.crop((left, top, left + _SHOWN[0], top + _SHOWN[1]))
        else:
            x, y, width, height = move.window.box if move.window else (0, 0, *image.size)
            image = image.crop((x, y, x + max(width, 1), y + max(height, 1)))
            image.thumbnail((_SHOWN[0], _SHOWN[0]))
        saved = io.BytesIO()
        image.quantize(_COLOURS).save(saved, "PNG")
        return self._kept("step", saved.getvalue())

    def target_at(self, move: Move, point: Point | None) -> Target | None:
        """None if nothing there could be told from the rest of the screen."""
        frame = self._frame(move)
        if frame is None or point is None:
            raise Uncompilable(
                f"The screenshot from before a {move.do.replace('_', ' ')} is no longer kept, and "
                "nothing else "
                "says what it was aimed at. Do the task again, and save that run."
            )
        if (cropped := _cropped(frame, point, move)) is None:
            return None
        self._refuse_secrets(move, point, *cropped)
        return Target(picture=self._kept("target", cropped[0]), at=cropped[1])

    def is_blank(self, move: Move) -> bool:
        frame = self._frame(move)
        return bool(frame and move.point and _cropped(frame, move.point, move) is None)

    def _refuse_secrets(self, move: Move, point: Point, png: bytes, at: Point) -> None:
        with Image.open(io.BytesIO(png)) as image:
            left, top, (width, height) = point[0] - at[0], point[1] - at[1], image.size
        for typed in self._secrets_before(move):
            is_same_window = typed.window and move.window and typed.window.title == move.window.title
            x, y, across, down = typed.control.box if typed.control else (0, 0, 0, 0)
            overlaps = x < left + width and left < x + across and y < top + height and top < y + down
            if is_same_window and (overlaps or move.in_terminal):
                raise Uncompilable(
                    "A secret was typed where it shows, and the picture of a later click would hold it. "
                    "Do the task again with keys in place of that click, and save that run."
                )
            if is_same_window and not typed.control:
                self._notes.append(
                    "A click's picture is from a window in which a secret was typed. Look at it "
                    "before sharing."
                )

    def _secrets_before(self, move: Move) -> list[Move]:
        place = self._order.get(id(move.deed), len(self._order))
        return [each for each in self._exposed if self._order[id(each.deed)] < place]

    def _frame(self, move: Move) -> bytes | None:
        return self._frames(move.deed.result.before) if move.deed.result.before else None

    def _kept(self, kind: str, png: bytes) -> str:
        name = f"{kind}-{hashlib.sha256(png).hexdigest()[:10]}.png"
        self.pictures[name] = png
        return name


def _cropped(frame: bytes, point: Point, move: Move) -> tuple[bytes, Point] | None:
    from deskhand.runtime.pictures import crop_target  # numpy would cost each idle service 15 MB.

    return crop_target(frame, point, move.window.box if move.window else None)


def _centre_of(move: Move) -> Point | None:
    if move.control:
        x, y, width, height = move.control.box
        return x + width // 2, y + height // 2
    return move.point
