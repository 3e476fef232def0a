"""Between the pointer's units and the pixels of a picture, or of a captured frame."""

from dataclasses import dataclass

from deskhand.desktopd.hands.scale import Box, Scale
from deskhand.events.actions import Point

_Size = tuple[int, int]


@dataclass(frozen=True)
class Geometry:
    monitor: Box  # In the pointer's units, each of which may be several pixels of a HiDPI frame.
    scale: Scale

    def to_pointer(self, point: Point) -> Point:
        x, y = _rescaled(self.scale.to_screen(point), self.scale.screen, self.monitor[2:])
        return self.monitor[0] + x, self.monitor[1] + y

    def to_picture(self, pointer: Point) -> Point:
        return _rescaled(self._from_corner(pointer), self.monitor[2:], self.scale.picture)

    def to_frame(self, pointer: Point) -> Point:
        return _rescaled(self._from_corner(pointer), self.monitor[2:], self.scale.screen)

    def box_to_picture(self, box: Box) -> Box:
        return *self.to_picture(box[:2]), *_rescaled(box[2:], self.monitor[2:], self.scale.picture)

    def shows(self, pointer: Point) -> bool:
        x, y = self._from_corner(pointer)
        return 0 <= x < self.monitor[2] and 0 <= y < self.monitor[3]

    def _from_corner(self, pointer: Point) -> Point:
        return pointer[0] - self.monitor[0], pointer[1] - self.monitor[1]


def _rescaled(point: Point, old: _Size, new: _Size) -> Point:
    """By the middle of each pixel, so that a point comes back as itself."""
    x, y = ((2 * at + 1) * to // (2 * of) for at, of, to in zip(point, old, new, strict=True))
    return x, y
