"""Finds a small picture in a large one by its lettering.

Hover and focus recolour a control or draw lines around it, and a caret comes and goes. So what is compared
is detail: how brightness changes both across and down, as it does along no straight line and on no plain.
"""

import io
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Levels = NDArray[np.int16]
Pixels = NDArray[np.bool_]

_LARGEST = (1280, 800)
_CLEAR, _FAINT = 48, 20  # Steps of brightness, out of 255.
_LEAST_LETTERING = 16  # In pixels, as are the next.
_LEVEL_LINE, _UPRIGHT_LINE, _CORNER = 16, 14, 5
_MOST_WRONG = 2
_DASHES = (1, 2, 3, 4, 5, 6)  # The periods of a focus ring.
_GROUPS, _ANCHORS, _MOST_TRIED = 4, 12, 200
_TOLERANCE = 0.3  # Of the lettering's contrast.
_LEAST_GAIN, _LEAST_REVERSED_GAIN = 0.62, 0.35  # A disabled control, or one under a veil, is fainter.


class Unusable(Exception):
    """The message says what is wrong with the picture."""


def decoded(png: bytes) -> Image.Image:
    try:
        image = Image.open(io.BytesIO(png), formats=["PNG"])
        if image.width > _LARGEST[0] or image.height > _LARGEST[1]:
            raise Unusable("it is larger than a screenshot.")
        return image.convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise Unusable("it is not a whole PNG file.") from None


def brightness(image: Image.Image) -> Levels:
    return np.asarray(image.convert("L")).astype(np.int16)


def lettering(grey: Levels) -> Pixels:
    """Its clear detail, less the corners of boxes. It is one pixel smaller each way."""
    level, upright = _lines(grey)
    return (np.abs(_detail(grey)) > _CLEAR) & ~_corners(level, upright)


class Pattern:
    def __init__(self, grey: Levels) -> None:
        self.shape, self._grey = grey.shape, grey
        if min(grey.shape) < 2 or np.count_nonzero(letters := lettering(grey)) < _LEAST_LETTERING:
            raise Unusable("it shows no lettering, so any plain place would fit. Crop it with a label.")
        self._detail, self._letters = _detail(grey), letters
        strengths = np.sort(np.abs(self._detail[letters]))
        self._contrast = int(strengths[len(strengths) * 9 // 10])

    def places_in(self, grey: Levels) -> list[tuple[int, int]]:
        """The corners of at most two places that show it."""
        (height, width), places = self.shape, list[tuple[int, int]]()
        for x, y in self._likely(_detail(grey)):
            if self._is_shown_by(grey[y : y + height, x : x + width]):
                places.append((x, y))
            if len(places) == 2:
                break
        return places

    def _likely(self, detail: Levels) -> list[tuple[int, int]]:
        """Where the strongest pixels of any one part fit, light on dark or dark on light. The best first."""
        (height, width), flat = detail.shape, detail.ravel()
        columns, rows = np.nonzero(self._letters.T)
        values, offsets = self._detail[rows, columns].astype(np.int32), rows * width + columns
        last_x, last_y = width - self._detail.shape[1], height - self._detail.shape[0]
        clear, found = np.flatnonzero(np.abs(flat) > _FAINT), set[int]()
        signs = np.sign(flat[clear])
        for part in np.array_split(np.arange(len(values)), min(_GROUPS, len(values) // _ANCHORS)):
            first, *others = part[np.argsort(-np.abs(values[part]))[:_ANCHORS]]
            span = slice(
                *np.searchsorted(clear, [offsets[first], offsets[first] + last_y * width + last_x + 1])
            )
            starts, ways = clear[span] - offsets[first], signs[span] * np.sign(values[first]).astype(np.int16)
            for anchor in others:
                seen = flat[offsets[anchor] :].take(starts) * ways
                least = int(values[anchor]) // 5
                fits = np.flatnonzero(seen > least if least > 0 else seen < least)
                starts, ways = starts[fits], ways[fits]
            found.update(starts[starts % width <= last_x].tolist())
        starts = np.array(sorted(found), np.intp)
        step = len(values) // 64 + 1
        has_detail = np.abs(flat[starts[:, None] + offsets[::step]]) > _FAINT // 2
        shares = has_detail.mean(axis=1)
        best = [each for each in np.argsort(-shares)[:_MOST_TRIED] if shares[each] > 0.7]
        return [(int(starts[each] % width), int(starts[each] // width)) for each in best]

    def _is_shown_by(self, grey: Levels) -> bool:
        old, new = self._detail.astype(np.float32), _detail(grey).astype(np.float32)
        # Part of it may have been recoloured, and the rest not.
        changed = self._letters & (np.abs(new - old) > _FAINT // 2)
        gain = float((new * old)[changed].sum() / (old * old)[changed].sum()) if changed.any() else 1.0
        gains = [1.0, gain] if gain > _LEAST_GAIN or gain < -_LEAST_REVERSED_GAIN else [1.0]

        unlike = [np.abs(new - k * old) > _TOLERANCE * self._contrast * max(abs(k), 0.6) for k in gains]
        wrong = unlike[0] & unlike[-1]
        if np.count_nonzero(wrong) <= _MOST_WRONG:
            return True
        level, upright = _lines(grey - self._grey, _DASHES)
        excused = _spread(level, 1, 0) | _spread(upright, 0, 1) | _corners(level, upright)
        return bool(np.count_nonzero(wrong & ~excused) <= _MOST_WRONG)


def _detail(grey: Levels) -> Levels:
    return np.diff(np.diff(grey, axis=0), axis=1)


def _lines(grey: Levels, periods: Sequence[int] = (1,)) -> tuple[Pixels, Pixels]:
    """The long edges that are level, and those that are upright."""
    down, across = np.diff(grey, axis=0)[:, 1:], np.diff(grey, axis=1)[1:]
    return _runs(down, _LEVEL_LINE, periods), _runs(across.T, _UPRIGHT_LINE, periods).T


def _runs(steps: Levels, length: int, periods: Sequence[int]) -> Pixels:
    """A line is even, or repeats itself exactly, as a row of letters never does."""
    runs = np.zeros(steps.shape, np.bool_)
    for period in periods:
        if steps.shape[1] > length:
            fits = np.abs(steps[:, period:] - steps[:, :-period]) <= _FAINT // 2
            fits &= _spread(np.abs(steps) > _FAINT, 0, period // 2)[:, period:]
            reach = (length - 1) // 2
            gaps = np.pad(~fits, ((0, 0), (1, 1)), constant_values=True)
            found = _spread(~_spread(gaps, 0, reach)[:, 1:-1], 0, reach)
            runs[:, period:] |= found
            runs[:, :-period] |= found
    return runs


def _corners(level: Pixels, upright: Pixels) -> Pixels:
    """The picture's own side may hide the upright."""
    sides = upright.copy()
    sides[:, [0, -1]] = True
    return _spread(level, _CORNER, _CORNER) & _spread(sides, _CORNER, _CORNER)


def _spread(pixels: Pixels, down: int, across: int) -> Pixels:
    spread = pixels.copy()
    for _ in range(down):
        spread[1:] |= spread[:-1]
        spread[:-1] |= spread[1:]
    for _ in range(across):
        spread[:, 1:] |= spread[:, :-1]
        spread[:, :-1] |= spread[:, 1:]
    return spread
