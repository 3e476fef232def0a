"""The sandboxes' XTEST keyboard on an attached X display, where pynput would type wrong characters."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from Xlib.display import Display

from deskhand.desktopd.hands.clipboard import Clipboard
from deskhand.desktopd.hands.devices import Devices
from deskhand.desktopd.hands.keyboard import Keyboard
from deskhand.desktopd.hands.keymap import Keymap
from deskhand.desktopd.hands.keys import parse_chords
from deskhand.desktopd.hands.windows import Windows
from deskhand.events.actions import Point
from deskhand.events.values import Window


class XKeyboard:
    def __init__(self) -> None:
        display = _connect()
        self._devices, self._windows = Devices(display), Windows(display)
        self._keymap = Keymap(display, self._windows)
        self._keyboard = Keyboard(self._devices, self._keymap, self._windows, Clipboard(_connect()))

    def type(self, text: str) -> None:
        self._refresh()
        self._keyboard.type(text)

    def press(self, keys: str, repeat: int) -> None:
        self._refresh()
        for chord in parse_chords(keys) * repeat:
            self._keyboard.press(chord)
        self._windows.catch_up()

    @contextmanager
    def holding(self, keys: str | None) -> Iterator[None]:
        self._refresh()
        with self._keyboard.holding([key for chord in parse_chords(keys) for key in chord] if keys else []):
            self._devices.sync()  # The pointer has a connection of its own, which could overtake this one.
            yield
        self._devices.sync()

    def let_go(self) -> None:
        self._devices.let_go()

    def window(self, pointer: Point | None) -> Window | None:
        return self._windows.at(pointer) if pointer else self._windows.active()

    def _refresh(self) -> None:
        self._windows.discard_events()
        self._keymap.read()


def _connect() -> Any:
    display = Display()
    display.set_error_handler(lambda *_: None)  # Any window may close between two requests about it.
    return display
