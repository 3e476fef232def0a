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
_LOST_PIXELS, _GAINED_PIXELS = 5, 12  # A focus ring's round corners are a gain.
_NUDGES = (0, -1, 1)
_MIDDLE = 4


def has_changed(seen: Image.Image, now: Image.Image, point: Point, *, touched: bool) -> bool:
    """`touched` says that there was input since, which would explain a new colour."""
    recoloured = float(np.median(_difference(_around(seen, point, _MIDDLE), _around(now, point, _MIDDLE))))
    if recoloured > _FAINT and np.median(_difference(seen.reduce(8), now.reduce(8))) > _FAINT:
        return True  # Most of the screen is new, or lies under a dialog's veil.
    old = _detail(seen, point)
    if recoloured > _CLEAR and not touched and np.count_nonzero(old > _CLEAR) < _GAINED_PIXELS:
        return True  # With no lettering to go by, the colour is all that there is.
    return all(_differs(old, _detail(now, (point[0], point[1] + nudge))) for nudge in _NUDGES)


def _differs(old: _Levels, new: _Levels) -> bool:
    lost = np.count_nonzero((old > _CLEAR) & (_spread(new) < _FAINT))
    gained = np.count_nonzero((new > _CLEAR) & (_spread(old) < _FAINT))
    return bool(lost >= _LOST_PIXELS or gained >= _GAINED_PIXELS)


def _spread(detail: _Levels) -> _Levels:
    """By a pixel each way: light letters on dark are smoothed differently from dark on light."""
    spread: _Levels = sliding_window_view(np.pad(detail, 1), (3, 3)).max(axis=(2, 3))
    return spread


def _detail(image: Image.Image, point: Point) -> _Levels:
    x, y = point
    spot = image.crop((x - REACH_X, y - REACH_Y, x + REACH_X, y + REACH_Y))
    grey = np.asarray(spot.convert("L"), np.int16)
    detail: _Levels = np.abs(np.diff(np.diff(grey, axis=0), axis=1))
    return detail


def _around(image: Image.Image, point: Point, reach: int) -> Image.Image:
    x, y = point
    right, bottom = min(image.width, x + reach + 1), min(image.height, y + reach + 1)
    return image.crop((max(0, x - reach), max(0, y - reach), right, bottom))


def _difference(one: Image.Image, other: Image.Image) -> _Levels:
    largest: _Levels = np.asarray(ImageChops.difference(one, other), np.int16).max(axis=2)
    return largest
