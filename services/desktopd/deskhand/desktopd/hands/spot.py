"""Whether the spot that a click aims at still shows what it did.

Hover and focus recolour a control, nudge it, or draw lines around it, but keep its lettering. So what
is compared is detail: pixels at which brightness changes both across and down, as no straight line's does.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image, ImageChops

from deskhand.events.actions import Point

_Levels = NDArray[np.int16]

REACH_X, REACH_Y = 40, 14
_CLEAR, _FAINT = 48, 16  # Steps of brightness, out of 255.
_LOST_PIXELS, _GAINED_PIXELS = 5, 12
_NUDGES = (0, -1, 1)
_MIDDLE, _CORNER, _LINE = 4, 5, 14  # In pixels.


def has_changed(seen: Image.Image, now: Image.Image, point: Point, *, touched: bool) -> bool:
    """`touched` says that there was input since, which would explain a new colour."""
    if ImageChops.difference(_around(seen, point, REACH_X), _around(now, point, REACH_X)).getbbox() is None:
        return False
    recoloured = float(np.median(_difference(_around(seen, point, _MIDDLE), _around(now, point, _MIDDLE))))
    if recoloured > _FAINT and np.median(_difference(seen.reduce(8), now.reduce(8))) > _FAINT:
        return True  # Most of the screen is new, or lies under a dialog's veil.
    old = _brightness(seen, point)
    if recoloured > _CLEAR and not touched and _count(_detail(old) > _CLEAR) < _GAINED_PIXELS:
        return True  # With no lettering to go by, the colour is all that there is.
    return all(_differs(old, _brightness(now, (point[0], point[1] + nudge))) for nudge in _NUDGES)


def _differs(old: _Levels, new: _Levels) -> bool:
    # A focus ring's round corners are detail too, so nothing counts beside a line that came or went.
    counts = _spread(_lines(old) ^ _lines(new), _CORNER) == 0
    before, after = _detail(old), _detail(new)
    # Light letters on dark are smoothed differently from dark on light, hence a pixel's leeway.
    lost = _count(counts & (before > _CLEAR) & (_spread(after, 1) < _FAINT))
    gained = _count(counts & (after > _CLEAR) & (_spread(before, 1) < _FAINT))
    return lost >= _LOST_PIXELS or gained >= _GAINED_PIXELS


def _brightness(image: Image.Image, point: Point) -> _Levels:
    """With a margin, which shows the lines whose corners reach into the spot."""
    (x, y), across, down = point, REACH_X + _LINE, REACH_Y + _LINE
    return np.asarray(image.crop((x - across, y - down, x + across, y + down)).convert("L"), np.int16)


def _count(pixels: NDArray[np.bool_]) -> int:
    return int(np.count_nonzero(pixels[_LINE:-_LINE, _LINE:-_LINE]))


def _detail(grey: _Levels) -> _Levels:
    return np.abs(np.diff(np.diff(grey, axis=0), axis=1))


def _lines(grey: _Levels) -> _Levels:
    """1 along each long level edge."""
    gaps = (np.abs(np.diff(grey, axis=0))[:, 1:] <= _CLEAR).astype(np.int16)
    return _spread_across(1 - _spread_across(gaps, _LINE // 2), _LINE // 2)


def _spread(levels: _Levels, reach: int) -> _Levels:
    return _spread_across(_spread_across(levels, reach).T, reach).T


def _spread_across(levels: _Levels, reach: int) -> _Levels:
    padded = np.pad(levels, ((0, 0), (reach, reach)))
    spread: _Levels = sliding_window_view(padded, 2 * reach + 1, axis=1).max(axis=2)
    return spread


def _around(image: Image.Image, point: Point, reach: int) -> Image.Image:
    x, y = point
    right, bottom = min(image.width, x + reach + 1), min(image.height, y + reach + 1)
    return image.crop((max(0, x - reach), max(0, y - reach), right, bottom))


def _difference(one: Image.Image, other: Image.Image) -> _Levels:
    largest: _Levels = np.asarray(ImageChops.difference(one, other), np.int16).max(axis=2)
    return largest
