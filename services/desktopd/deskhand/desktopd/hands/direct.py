"""Strokes exactly as a program gives them, and the windows that it asks for."""

from contextlib import AbstractContextManager
from typing import Any, assert_never

import msgspec

from deskhand.desktopd.guest.wire import Failure, Handler
from deskhand.desktopd.hands.devices import Devices
from deskhand.desktopd.hands.keyboard import Keyboard
from deskhand.desktopd.hands.keys import keysym_named, keysym_of
from deskhand.desktopd.hands.pace import check_not_stopped, ticks
from deskhand.desktopd.hands.screen import Screen
from deskhand.desktopd.hands.stacking import Stacking
from deskhand.events import direct
from deskhand.events.actions import Point

_KEYS_AT_ONCE = 100  # More would be pasted.


class DirectHands:
    def __init__(
        self,
        screen: Screen,
        devices: Devices,
        keyboard: Keyboard,
        stacking: Stacking,
        using_display: AbstractContextManager[object],
    ) -> None:
        self._screen, self._devices, self._keyboard = screen, devices, keyboard
        self._stacking, self._using_display = stacking, using_display

    def handlers(self) -> dict[str, Handler]:
        return {
            "operate": self._operate,
            "capture": lambda: msgspec.to_builtins(self._screen.capture()),
            "find_pointer": self._find_pointer,
            "raise_window": self._raise_window,
            "show_background": self._show_background,
        }

    def _operate(self, **given: Any) -> None:
        strokes = msgspec.convert(given, direct.Operate).strokes
        for stroke in strokes:  # First, so that a wrong one leaves all undone.
            self._check(stroke)
        with self._using_display:
            self._stacking.discard_events()
            self._screen.note_input()
            if any(isinstance(each, direct.SetKey | direct.Write | direct.Paste) for each in strokes):
                self._keyboard.read_layout()
            try:
                for stroke in strokes:
                    check_not_stopped()
                    self._make(stroke)
                    self._devices.sync()
            except Failure:
                self._devices.let_go()
                raise

    def _check(self, stroke: direct.Stroke) -> None:
        width, height = self._screen.scale.screen
        match stroke:
            case direct.MoveTo((x, y)) if not (0 <= x < width and 0 <= y < height):
                raise Failure(f"Cannot reach ({x}, {y}): the screen is {width}x{height}.")
            case direct.SetButton(button) if button not in (*direct.BUTTONS.values(), *direct.WHEEL.values()):
                raise Failure(f"There is no button {button}. They are numbered from 1 to 7.")
            case direct.SetKey(name):
                keysym_named(name)
            case direct.Write(text):
                for character in set(text) - {"\r"}:
                    keysym_of(character)

    def _make(self, stroke: direct.Stroke) -> None:
        match stroke:
            case direct.MoveTo(point):
                self._devices.move(point)
            case direct.SetButton(button, is_down):
                (self._devices.button_down if is_down else self._devices.button_up)(button)
            case direct.SetKey(name, is_down):
                self._keyboard.set_key(keysym_named(name), is_down)
            case direct.Write(text, gap_s):
                text, size = text.replace("\r\n", "\n"), 1 if gap_s else _KEYS_AT_ONCE
                for start in range(0, len(text), size):
                    self._keyboard.type(text[start : start + size])
                    self._pause(gap_s)
            case direct.Paste(text):
                self._keyboard.paste(text)
            case direct.Pause(duration_s):
                self._pause(duration_s)
            case _:
                assert_never(stroke)

    def _pause(self, duration_s: float) -> None:
        for _ in ticks(duration_s, min(duration_s, 0.01)):
            self._devices.sync()

    def _find_pointer(self) -> Point:
        with self._using_display:
            return self._devices.pointer()

    def _raise_window(self, application: str, patience_s: float) -> bool:
        with self._using_display:
            self._screen.note_input()
            return self._stacking.raise_window(application, patience_s)

    def _show_background(self) -> None:
        with self._using_display:
            self._screen.note_input()
            self._stacking.show_background()
