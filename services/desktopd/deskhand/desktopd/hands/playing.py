"""What the hands do for a routine, which waits on its own conditions and not for a still screen."""

from collections.abc import Callable
from typing import Any

import msgspec
from Xlib import XK, X, Xatom, error

from deskhand.desktopd.guest.wire import Failure, Handler
from deskhand.desktopd.hands.clipboard import Clipboard
from deskhand.desktopd.hands.cues import Cue
from deskhand.desktopd.hands.finding import find
from deskhand.desktopd.hands.gestures import Hands
from deskhand.desktopd.hands.pace import ticks
from deskhand.desktopd.hands.scale import Box
from deskhand.desktopd.hands.screen import Screen
from deskhand.events.actions import Input, Point
from deskhand.events.values import Window

_QUIET_CAP_S = 2.0
_SELECTION_S, _EMPTY_S = 3.0, 0.2
_RING = 8  # How far a hover or a focus ring reaches beyond its control.
_SELECT_ALL = [XK.XK_Control_L, XK.XK_a]


class PlayingHands(Hands):
    def __init__(self, screen: Screen, display: Any, clipboard: Clipboard) -> None:
        super().__init__(screen, display, clipboard)
        self._display, self._root = display, display.screen().root
        self._reader = self._root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)

    def handlers(self) -> dict[str, Handler]:
        def using_display(work: Callable[..., object]) -> Handler:
            def handle(**arguments: object) -> object:
                with self._using_display:
                    try:
                        return msgspec.to_builtins(work(**arguments))
                    except Failure:
                        self.let_go()
                        raise

            return handle

        works: dict[str, Callable[..., object]] = {
            "cue": lambda **cue: self._play(msgspec.convert(cue, Cue)),
            "window": self._window_at,
            "find": lambda png, at: find(self._screen, msgspec.convert(png, bytes), at),
            "snapshot": lambda: self._screen.encode(self._screen.grab()),
            "note_screen": self._note_screen,
            "has_changed": self._has_changed,
            "await_quiet": lambda: self._screen.settle(self._screen.grab(), 0, None, _QUIET_CAP_S),
            "read_field": self._read_field,
        }
        return {name: using_display(work) for name, work in works.items()}

    def _play(self, cue: Cue) -> None:
        self._windows.discard_events()
        self._screen.note_input()
        if cue.insert is not None or getattr(cue.action, "text", None) is not None:
            self._keymap.read()
        if isinstance(cue.action, Input):
            self._send(cue.action, [each for each in (cue.point, cue.end) if each])
        elif cue.point:
            self._spacing.wait_to_click(cue.point)  # Before the page is asked what lies under the pointer.
            self._devices.move((cue.point[0] + 1, cue.point[1]))  # It may be there already, on an older page.
            self._devices.move(cue.point)
        if cue.replaces:
            self._keyboard.press(_SELECT_ALL)
        if cue.insert:
            self._keyboard.insert(cue.insert)
        elif cue.replaces:
            self._keyboard.press([XK.XK_BackSpace])
        if cue.marks_end:
            self._keyboard.press([XK.XK_Shift_R])
        if cue.is_secret and self._keyboard.has_pasted:
            self._screen.settle(self._screen.grab(), 0, None, _QUIET_CAP_S)  # A window may ask for it twice.
            self._keyboard.take_back_pasted()
        self._devices.sync()

    def _window_at(self, point: Point | None) -> list[Window]:
        if point is None:
            window = self._windows.active()
        else:
            window = None if self._is_under_menu(point) else self._windows.at(point)
        return [window] if window else []

    def _is_under_menu(self, point: Point) -> bool:
        width, height = self._scale.screen
        if not (0 <= point[0] < width and 0 <= point[1] < height):
            return True
        try:
            top = self._root.translate_coords(self._root, *point).child
            if not (top and top.get_attributes().override_redirect):
                return False
            kind = top.get_full_property(self._display.get_atom("_NET_WM_WINDOW_TYPE"), Xatom.ATOM)
        except error.XError:
            return True
        # A tooltip goes as soon as the pointer moves.
        return not (kind and self._display.get_atom("_NET_WM_WINDOW_TYPE_TOOLTIP") in kind.value)

    def _note_screen(self) -> None:
        self._before = self._screen.grab()

    def _has_changed(self, outside: Box | None) -> bool:
        assert self._before is not None
        before = self._before
        if outside:
            (x, y, width, height), before = outside, before.copy()
            within = slice(max(0, y - _RING), y + height + _RING), slice(max(0, x - _RING), x + width + _RING)
            before[within] = self._screen.grab()[within]
        return self._screen.has_changed_since(before)

    def _read_field(self, may_be_empty: bool) -> str:
        """By selecting all of it. The selection is first taken from its owner, who may be the hands."""
        self._keymap.read()
        self._windows.catch_up()
        self._reader.set_selection_owner(Xatom.PRIMARY, X.CurrentTime)
        self._devices.sync()
        self._windows.catch_up()
        self._keyboard.press(_SELECT_ALL)
        self._windows.catch_up()
        for _ in ticks(_EMPTY_S if may_be_empty else _SELECTION_S, 0.002):
            if self._display.get_selection_owner(Xatom.PRIMARY) not in (X.NONE, self._reader):
                text = self._selection()
                self._keyboard.press([XK.XK_End])
                return text
        self._display.create_resource_object("window", X.NONE).set_selection_owner(
            Xatom.PRIMARY, X.CurrentTime
        )
        return ""

    def _selection(self) -> str:
        utf8 = self._display.get_atom("UTF8_STRING")
        self._reader.delete_property(utf8)
        self._reader.convert_selection(Xatom.PRIMARY, utf8, utf8, X.CurrentTime)
        for _ in ticks(_SELECTION_S, 0.002):
            if (found := self._reader.get_full_property(utf8, utf8)) and isinstance(found.value, bytes):
                return found.value.decode(errors="replace")
        raise Failure("The field does not give its text, so it cannot be read back.")
