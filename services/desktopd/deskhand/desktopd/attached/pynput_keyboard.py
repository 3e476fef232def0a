"""The keyboard of Windows and macOS, which take any character as it is."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pynput.keyboard import Controller, Key

from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.hands.pace import paced
from deskhand.events.actions import Point

_KEY_S = 0.002
_CONTROLS = {"\n": "enter", "\t": "tab", "\b": "backspace", "\x1b": "esc", "\x7f": "delete"}
# The model uses X's names. Folded, most of them are pynput's too.
_ALIASES = {
    "ctrl": "control controll ctl",
    "ctrlr": "controlr",
    "alt": "option",
    "cmd": "super superl win windows command meta",
    "enter": "return kpenter",
    "esc": "escape",
    "delete": "del",
    "insert": "ins",
    "pageup": "prior pgup",
    "pagedown": "next pgdn",
    "printscreen": "print",
    "space": "spacebar",
    **{name: f"arrow{name}" for name in ("up", "down", "left", "right")},
}
_PUNCTUATION = (
    "plus minus equal comma period slash backslash semicolon apostrophe grave bracketleft bracketright"
)


def _fold(name: str) -> str:
    return name.lower().replace("_", "")


_NAMED: dict[str, Any] = {_fold(name): key for name, key in Key.__members__.items()}
_NAMED |= {alias: _NAMED[name] for name in _ALIASES.keys() & _NAMED for alias in _ALIASES[name].split()}
_NAMED |= dict(zip(_PUNCTUATION.split(), "+-=,./\\;'`[]", strict=True))


class PynputKeyboard:
    def __init__(self) -> None:
        self._controller = Controller()
        self._down: list[Any] = []

    def type(self, text: str) -> None:
        self._tap([[_key(character)] for character in text.replace("\r\n", "\n").replace("\r", "\n")])

    def press(self, keys: str, repeat: int) -> None:
        self._tap(_chords(keys) * repeat)

    @contextmanager
    def holding(self, keys: str | None) -> Iterator[None]:
        self._hold([key for chord in _chords(keys) for key in chord] if keys else [])
        yield
        self.let_go()

    def let_go(self) -> None:
        while self._down:
            self._controller.release(self._down.pop())

    def window(self, pointer: Point | None) -> None:
        return None

    def _tap(self, chords: list[list[Any]]) -> None:
        for chord in paced(chords, _KEY_S):
            self._hold(chord)
            self.let_go()

    def _hold(self, chord: list[Any]) -> None:
        for key in chord:
            try:
                self._controller.press(key)
            except (Controller.InvalidKeyException, ValueError):
                raise Failure("This system refused one of the keys. See what arrived before it.") from None
            self._down.append(key)


def _chords(text: str) -> list[list[Any]]:
    chords = []
    for chord in text.replace(" + ", "+").split() or [text]:
        names = (chord[:-1] + "plus" if chord == "+" or chord.endswith("++") else chord).split("+")
        # In ctrl+S the capital is only spelling; alone, it is the letter wanted.
        chords.append([_key(name.lower() if len(names) > 1 else name) for name in names])
    return chords


def _key(name: str) -> Any:
    name = _CONTROLS.get(name, name)
    if len(name) == 1 and unicodedata.category(name) != "Cc":
        return name
    if key := _NAMED.get(_fold(name)):
        return key
    raise Failure(f"This system has no key named {name!r}. Use names such as Return, Page_Down, F5 or cmd+s.")
