"""Deciding, frame by frame, when the screen has finished reacting."""

import numpy as np
from numpy.typing import NDArray

from deskhand.events.actions import Point

Frame = NDArray[np.uint32]
Tiles = NDArray[np.bool_]

QUIET_S = 0.1
_TILE = 16
_CARET_COLUMNS = 2
_HOVER_X, _HOVER_Y = 150, 50
_ANIMATED_FRAMES = 3


class Settling:
    """Settled means quiet for a moment, and either a reaction was seen or `patience_s` has passed."""

    def __init__(
        self, before: Frame, patience_s: float, pointer: Point | None, ignored: Tiles | None
    ) -> None:
        self._last, self._patience_s, self._pointer = before, patience_s, pointer
        self._moves = np.zeros(_tiles(np.zeros(before.shape, np.bool_)).shape, np.int32)
        self._ignored = np.zeros(self._moves.shape, np.bool_) if ignored is None else ignored
        self._changed_at, self._reacted = 0.0, False

    def is_settled(self, frame: Frame, at_s: float) -> bool:
        changed = frame != self._last
        self._last = frame
        if np.count_nonzero(changed.any(axis=0)) > _CARET_COLUMNS:
            self._note(_tiles(changed), at_s)
        return at_s - self._changed_at >= QUIET_S and (self._reacted or at_s >= self._patience_s)

    def animated(self, *, settled: bool) -> Tiles:
        """The tiles that the next wait should ignore, since they never stop moving."""
        return (self._moves > 0) & self._ignored if settled else self._moves >= _ANIMATED_FRAMES

    def _note(self, tiles: Tiles, at_s: float) -> None:
        self._moves += tiles
        rows, columns = np.nonzero(tiles & ~self._ignored)
        if rows.size:
            self._changed_at = at_s
            self._reacted |= self._is_more_than_hover(columns * _TILE, rows * _TILE)

    def _is_more_than_hover(self, xs: NDArray[np.intp], ys: NDArray[np.intp]) -> bool:
        if self._pointer is None:
            return True
        x, y = (each - _TILE // 2 for each in self._pointer)
        return bool((abs(xs - x) > _HOVER_X).any() or (abs(ys - y) > _HOVER_Y).any())


def _tiles(changed: Tiles) -> Tiles:
    height, width = changed.shape
    padded = np.pad(changed, ((0, -height % _TILE), (0, -width % _TILE)))
    bands = np.logical_or.reduce(padded.reshape(-1, _TILE, padded.shape[1]), axis=1)
    tiles: Tiles = np.logical_or.reduce(bands.reshape(len(bands), -1, _TILE), axis=2)
    return tiles
