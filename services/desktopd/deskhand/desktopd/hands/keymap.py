"""Finds the key for a keysym, and lends spare keycodes to those that the layout lacks."""

import time
from collections.abc import Iterable
from typing import Any

from Xlib import XK

from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.hands.windows import Windows

_FIRST_KEYCODE, _KEYCODES = 9, 247
_RELOAD_S = 0.005


class Keymap:
    """A loan lasts until its keycode is needed again: a window may read the map long after the key."""

    def __init__(self, display: Any, windows: Windows) -> None:
        self._display, self._windows = display, windows
        self._layout: dict[int, list[int]] = {}  # Keysym: the keycodes to hold for it.
        self._loans: dict[int, int] = {}  # Spare keycode: its keysym, or 0. The least recently used first.

    @property
    def spare(self) -> int:
        return len(self._loans)

    def read(self) -> None:
        """Before each action, since the task may have changed the layout."""
        rows = dict(enumerate(self._display.get_keyboard_mapping(_FIRST_KEYCODE, _KEYCODES), _FIRST_KEYCODE))
        kept = {code: keysym for code, keysym in self._loans.items() if keysym and rows[code][0] == keysym}
        self._loans = {code: 0 for code, row in rows.items() if not any(row)} | kept
        keys = [(code, row) for code, row in reversed(rows.items()) if code not in self._loans]
        plain = {row[0]: [code] for code, row in keys}
        shift = plain.get(XK.XK_Shift_L)
        shifted = {row[1]: [*shift, code] for code, row in keys} if shift else {}
        # The lowest keycode wins: a US keyboard has `(` on 9, and only odd ones have a key for it.
        self._layout = dict(sorted([*shifted.items(), *plain.items()], key=lambda item: -item[1][-1]))

    def lacks(self, keysyms: Iterable[int]) -> set[int]:
        return {keysym for keysym in keysyms if keysym not in self._layout}

    def provide(self, keysyms: Iterable[int]) -> None:
        wanted = self.lacks(keysyms)
        if len(wanted) > self.spare:
            raise Failure("The keyboard layout has too few spare keys for this. Enter it through bash.")
        reused = {code: keysym for code, keysym in self._loans.items() if keysym in wanted}
        free = [code for code in self._loans if code not in reused]
        new = dict(zip(free, wanted - set(reused.values()), strict=False))
        for code, keysym in (reused | new).items():
            del self._loans[code]
            self._loans[code] = keysym
        if new:
            self._bind(new)

    def keycodes(self, keysym: int) -> list[int]:
        return self._layout.get(keysym) or [code for code, lent in self._loans.items() if lent == keysym][:1]

    def _bind(self, loans: dict[int, int]) -> None:
        for code, keysym in loans.items():
            self._display.change_keyboard_mapping(code, [(keysym, keysym)])
        # Chromium answers the first ping before it has reloaded the map.
        self._windows.catch_up()
        time.sleep(_RELOAD_S)
        self._windows.catch_up()
