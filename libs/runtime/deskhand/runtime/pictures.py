"""Crops, from a screenshot, a picture by which a clicked place can be found again."""

import io
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from deskhand.runtime.lettering import Pattern, Pixels, Unusable, brightness, decoded, lettering

Point = tuple[int, int]
Box = tuple[int, int, int, int]  # x, y, width, height
_Region = tuple[int, int, int, int]  # left, top, right, bottom

# Left, up, right and down from the point. A label is most often before its field, or else above it.
_REACHES = (
    (16, 10, 16, 10),
    *((left, 10, 16, 10) for left in (40, 80, 120, 180, 240, 320, 400)),
    (16, 10, 80, 10),
    *((left, up, 16, 10) for up in (40, 70) for left in (40, 120, 240, 400)),
    (240, 48, 240, 48),
)
_WORD_GAP, _LINE_GAP = 9, 3
_MOST_ACROSS, _MOST_DOWN = 160, 16  # To reach such a gap.


def crop_target(png: bytes, point: Point, within: Box | None = None) -> tuple[bytes, Point] | None:
    """The picture, and the point from its corner. None if nothing near it tells the place from others."""
    image = decoded(png)
    grey = brightness(image)
    x, y, width, height = within or (0, 0, *image.size)
    if not (x <= point[0] < x + width and y <= point[1] < y + height):
        x, y, width, height = 0, 0, *image.size
    bounds = (max(x, 0), max(y, 0), min(x + width, image.width), min(y + height, image.height))
    for left, top, right, bottom in _regions(lettering(grey), point, bounds):
        with suppress(Unusable):
            if Pattern(grey[top:bottom, left:right]).places_in(grey) == [(left, top)]:
                image.crop((left, top, right, bottom)).save(cropped := io.BytesIO(), "PNG", optimize=True)
                return cropped.getvalue(), (point[0] - left, point[1] - top)
    return None


def _regions(letters: Pixels, point: Point, bounds: _Region) -> Iterator[_Region]:
    """Ever larger. None cuts a word or a line, so that "Save" is not found in "Save as"."""
    (x, y), (least_x, least_y, most_x, most_y) = point, bounds
    for to_left, up, to_right, down in _REACHES:
        left, right = max(x - to_left, least_x), min(x + to_right, most_x)
        top, bottom = max(y - up, least_y), min(y + down, most_y)
        for _ in range(2):
            rows = np.logical_or.reduce(letters[:, left:right], axis=1)
            top, bottom = _to_gaps(rows, (top, bottom), (least_y, most_y), _LINE_GAP, _MOST_DOWN)
            columns = np.logical_or.reduce(letters[top:bottom], axis=0)
            left, right = _to_gaps(columns, (left, right), (least_x, most_x), _WORD_GAP, _MOST_ACROSS)
        if np.any(letters[top:bottom, left:right]):
            yield left, top, right, bottom


def _to_gaps(inked: Pixels, span: Point, limits: Point, gap: int, most: int) -> Point:
    start, end = span
    while inked[start : start + gap].any() and start > max(limits[0], span[0] - most):
        start -= 1
    while inked[max(end - gap, 0) : end].any() and end < min(limits[1], span[1] + most):
        end += 1
    return start, end
