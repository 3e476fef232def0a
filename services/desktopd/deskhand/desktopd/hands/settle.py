"""Deciding, frame by frame, when the screen has finished reacting."""

import numpy as np
from numpy.typing import NDArray

from deskhand.desktopd.hands.scale import Box
from deskhand.events.actions import Point

Frame = NDArray[np.uint32]
Tiles = NDArray[np.bool_]

QUIET_S = 0.1
_TILE = 16
_CARET_COLUMNS = 2
_HOVER_X, _HOVER_Y = 150, 50
_SHADOW = 8
_ANIMATED_FRAMES = 3


class Settling:
    """Settled means quiet for a moment, and either a reaction was seen or `patience_s` has passed.

    A change near the `pointer`, or on the `pressed` control, may be only a hover or press effect.
    """

    def __init__(
        self,
        before: Frame,
        patience_s: float,
        pointer: Point | None,
        ignored: Tiles | None,
        pressed: Box | None = None,
    ) -> None:
        self._last, self._patience_s = before, patience_s
        self._moves = np.zeros([-(-side // _TILE) for side in before.shape], np.int32)
        self._ignored = np.zeros(self._moves.shape, np.bool_) if ignored is None else ignored
        self._hovered = np.zeros(self._moves.shape, np.bool_)
        if pointer:
            near = (pointer[0] - _HOVER_X, pointer[1] - _HOVER_Y, 2 * _HOVER_X, 2 * _HOVER_Y)
            self._hovered[_tiles_under(near)] = True
        if pressed:
            self._hovered[_tiles_under(pressed, _SHADOW)] = True
        self._changed_at, self._reacted = 0.0, False

    def is_settled(self, frame: Frame, at_s: float) -> bool:
        changed = frame != self._last
        self._last = frame
        if _is_more_than_caret(changed):
            self._note(_tiles(changed), at_s)
        return at_s - self._changed_at >= QUIET_S and (self._reacted or at_s >= self._patience_s)

    def animated(self, *, settled: bool) -> Tiles:
        """The tiles that the next wait should ignore, since they never stop moving."""
        return (self._moves > 0) & self._ignored if settled else self._moves >= _ANIMATED_FRAMES

    def _note(self, tiles: Tiles, at_s: float) -> None:
        self._moves += tiles
        moved = tiles & ~self._ignored
        if moved.any():
            self._changed_at = at_s
            self._reacted |= bool((moved & ~self._hovered).any())


def differs(one: Frame, other: Frame, ignored: Tiles | None) -> bool:
    """By more than a caret's blink, and outside the `ignored` tiles."""
    changed = one != other
    return _is_more_than_caret(changed) and (ignored is None or bool((_tiles(changed) & ~ignored).any()))


def touches(tiles: Tiles, box: Box) -> bool:
    return bool(tiles[_tiles_under(box)].any())


def _is_more_than_caret(changed: Tiles) -> bool:
    return bool(np.count_nonzero(changed.any(axis=0)) > _CARET_COLUMNS)


def _tiles_under(box: Box, margin: int = 0) -> tuple[slice, slice]:
    def span(start: int, length: int) -> slice:
        return slice(max(0, (start - margin) // _TILE), max(0, (start + length + margin) // _TILE + 1))

    x, y, width, height = box
    return span(y, height), span(x, width)


def _tiles(changed: Tiles) -> Tiles:
    height, width = changed.shape
    padded = np.pad(changed, ((0, -height % _TILE), (0, -width % _TILE)))
    bands = np.logical_or.reduce(padded.reshape(-1, _TILE, padded.shape[1]), axis=1)
    tiles: Tiles = np.logical_or.reduce(bands.reshape(len(bands), -1, _TILE), axis=2)
    return tiles
