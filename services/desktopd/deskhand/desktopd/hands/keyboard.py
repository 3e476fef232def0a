"""Exact text and key chords, under any layout."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from Xlib import XK

from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.hands.clipboard import Clipboard
from deskhand.desktopd.hands.devices import Devices
from deskhand.desktopd.hands.keymap import Keymap
from deskhand.desktopd.hands.keys import keysym_of
from deskhand.desktopd.hands.orders import PASTE_ABOVE
from deskhand.desktopd.hands.pace import check_not_stopped, ticks
from deskhand.desktopd.hands.windows import Windows
from deskhand.events.values import is_terminal

_PASTE_CAP_S = 5.0
_KEYPAD_DIGITS = {XK.XK_KP_Decimal, *range(XK.XK_KP_0, XK.XK_KP_9 + 1)}
_KEYPAD_ARROWS = range(XK.XK_KP_Home, XK.XK_KP_Delete + 1)


class Keyboard:
    def __init__(self, devices: Devices, keymap: Keymap, windows: Windows, clipboard: Clipboard) -> None:
        self._devices, self._keymap, self._windows, self._clipboard = devices, keymap, windows, clipboard
        self.has_pasted = False

    @contextmanager
    def holding(self, chord: Sequence[int]) -> Iterator[None]:
        """After an error the keys are still down: the caller lets go of everything."""
        self._keymap.provide(chord)
        keycodes = list(dict.fromkeys(code for keysym in chord for code in self._keycodes(keysym)))
        for keycode in keycodes:
            self._devices.key_down(keycode)
        yield
        for keycode in reversed(keycodes):
            self._devices.key_up(keycode)

    def read_layout(self) -> None:
        self._keymap.read()

    def set_key(self, keysym: int, is_down: bool) -> None:
        self._keymap.provide([keysym])
        keycodes = self._keycodes(keysym)
        for keycode in keycodes if is_down else reversed(keycodes):
            (self._devices.key_down if is_down else self._devices.key_up)(keycode)

    def press(self, chord: Sequence[int]) -> None:
        self._tap(chord)
        self._devices.sync()

    def type(self, text: str) -> None:
        self.has_pasted = False
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        keysyms = [keysym_of(character) for character in text]
        if self._devices.caps_locked():
            self.press([XK.XK_Caps_Lock])
        # Without pings there is no telling when a lent keycode can be lent again.
        keys_suffice = len(self._keymap.lacks(keysyms)) <= self._keymap.spare
        if len(text) > PASTE_ABOVE or not (keys_suffice or self._windows.active_answers_pings()):
            # A pasted line end runs no command and submits no form.
            pasted = text.removesuffix("\n")
            self.paste(pasted)
            keysyms = keysyms[len(pasted) :]
        for batch in self._batches(keysyms):
            self._keymap.provide(batch)
            for keysym in batch:
                self._tap([keysym])
            self._devices.sync()
            self._windows.catch_up()

    def insert(self, text: str) -> None:
        """A tab or a line end arrives as text, and not as its key."""
        (self.paste if "\t" in text or "\n" in text else self.type)(text)

    def take_back_pasted(self) -> None:
        if self.has_pasted:
            self._clipboard.offer("")

    def _keycodes(self, keysym: int) -> list[int]:
        """It is Num Lock that turns the keypad's arrows into digits, and not Shift."""
        keycodes = self._keymap.keycodes(keysym)
        if keysym not in _KEYPAD_DIGITS and keysym not in _KEYPAD_ARROWS:
            return keycodes
        if self._devices.num_locked() != (keysym in _KEYPAD_DIGITS):
            self.press([XK.XK_Num_Lock])
        return keycodes[-1:]

    def _tap(self, chord: Sequence[int]) -> None:
        check_not_stopped()
        with self.holding(chord):
            pass

    def _batches(self, keysyms: list[int]) -> Iterator[list[int]]:
        batch: list[int] = []
        lacking: set[int] = set()
        for keysym in keysyms:
            lacking |= self._keymap.lacks([keysym])
            if len(lacking) > self._keymap.spare:
                yield batch
                batch, lacking = [], {keysym}
            batch.append(keysym)
        yield batch

    def paste(self, text: str) -> None:
        self.has_pasted = True
        # Terminals and old programs paste the primary selection. In a newer one, taking that over would
        # deselect the very text that this is to replace.
        windows = self._windows
        self._clipboard.offer(
            text, as_primary=is_terminal(windows.active()) or not windows.active_answers_pings()
        )
        self.press([XK.XK_Shift_L, XK.XK_Insert])
        for _ in ticks(_PASTE_CAP_S, 0.002):
            self._devices.sync()
            if self._clipboard.taken.is_set():
                return
        self._clipboard.offer("")
        raise Failure(
            "This text has to be pasted, and the window did not take it. "
            "Click a text field first, or type it in shorter pieces."
        )
