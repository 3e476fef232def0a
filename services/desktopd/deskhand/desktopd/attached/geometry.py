"""The three scales of one monitor: the model's picture, the captured frame and the pointer."""

from msgspec import Struct

from deskhand.desktopd.guest.wire import Failure
from deskhand.events.actions import Point

Size = tuple[int, int]
Box = tuple[int, int, int, int]

_LARGEST_PICTURE = (1280, 800)


class Geometry(Struct, frozen=True):
    monitor: Box  # x, y, width, height, in the pointer's units.
    frame: Size  # In pixels, of which a HiDPI screen may have several to a unit.

    @property
    def picture(self) -> Size:
        return min(self.frame, fitted(self.frame, _LARGEST_PICTURE), key=sum)

    def to_pointer(self, point: Point) -> Point:
        width, height = self.picture
        if not (0 <= point[0] < width and 0 <= point[1] < height):
            raise Failure(
                f"Cannot reach {point}: the screen is {width}x{height}. "
                "Pick a point in the latest screenshot, or scroll the target into view."
            )
        x, y = _rescaled(point, self.picture, self.monitor[2:])
        return self.monitor[0] + x, self.monitor[1] + y

    def pointer_in_picture(self, pointer: Point) -> Point:
        return _rescaled(self._from_corner(pointer), self.monitor[2:], self.picture)

    def pointer_in_frame(self, pointer: Point) -> Point:
        return _rescaled(self._from_corner(pointer), self.monitor[2:], self.frame)

    def box_in_picture(self, box: Box) -> Box:
        return *self.pointer_in_picture(box[:2]), *_rescaled(box[2:], self.monitor[2:], self.picture)

    def region_in_frame(self, region: Box) -> Box:
        (left, top, right, bottom), (width, height) = region, self.picture
        if not (0 <= left < right <= width and 0 <= top < bottom <= height):
            raise Failure(
                f"Cannot zoom on {list(region)}: the screen is {width}x{height}. "
                "Give [left, top, right, bottom] within it."
            )
        across, down = self.frame
        return (
            left * across // width,
            top * down // height,
            right * across // width,
            bottom * down // height,
        )

    def _from_corner(self, pointer: Point) -> Point:
        return pointer[0] - self.monitor[0], pointer[1] - self.monitor[1]


def fitted(size: Size, bounds: Size) -> Size:
    scale = min(bounds[0] / size[0], bounds[1] / size[1])
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _rescaled(point: Point, old: Size, new: Size) -> Point:
    """By the middle of each pixel, so that a point comes back as itself."""
    x, y = ((2 * at + 1) * to // (2 * of) for at, of, to in zip(point, old, new, strict=True))
    return x, y
