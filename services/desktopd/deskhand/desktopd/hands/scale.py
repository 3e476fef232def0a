"""Between the screen's pixels and those of the picture that the model gets."""

from dataclasses import dataclass

from deskhand.desktopd.guest.wire import Failure
from deskhand.events.actions import Point

Box = tuple[int, int, int, int]  # x, y, width, height
Region = tuple[int, int, int, int]  # left, top, right, bottom

_LARGEST = (1280, 800)


@dataclass(frozen=True)
class Scale:
    screen: tuple[int, int]

    @property
    def picture(self) -> tuple[int, int]:
        """The screen's size, made to fit 1280x800 if it does not."""
        width, height = self.screen
        factor = min(1, _LARGEST[0] / width, _LARGEST[1] / height)
        return round(width * factor), round(height * factor)

    def to_screen(self, point: Point) -> Point:
        width, height = self.picture
        if not (0 <= point[0] < width and 0 <= point[1] < height):
            raise Failure(
                f"Cannot reach {point}: the screen is {width}x{height}. "
                "Pick a point in the latest screenshot, or scroll the target into view."
            )
        return _middle_of_pixel(point, self.picture, self.screen)

    def to_picture(self, point: Point) -> Point:
        return _middle_of_pixel(point, self.screen, self.picture)

    def region_to_screen(self, region: Region) -> Region:
        (left, top, right, bottom), (width, height) = region, self.picture
        if not (0 <= left < right <= width and 0 <= top < bottom <= height):
            raise Failure(
                f"Cannot zoom on {list(region)}: the screen is {width}x{height}. "
                "Give [left, top, right, bottom] within it."
            )
        return _stretched(region, self.picture, self.screen)

    def box_to_picture(self, box: Box) -> Box:
        x, y, width, height = _stretched(box, self.screen, self.picture)
        return x, y, max(1, width), max(1, height)


def _middle_of_pixel(point: Point, old: tuple[int, int], new: tuple[int, int]) -> Point:
    return int((point[0] + 0.5) * new[0] / old[0]), int((point[1] + 0.5) * new[1] / old[1])


def _stretched(box: Box, old: tuple[int, int], new: tuple[int, int]) -> Box:
    across, down = new[0] / old[0], new[1] / old[1]
    return round(box[0] * across), round(box[1] * down), round(box[2] * across), round(box[3] * down)
