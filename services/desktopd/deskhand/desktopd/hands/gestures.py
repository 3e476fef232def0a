"""What each computer action does."""

import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from msgspec.structs import replace

from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.hands.clipboard import Clipboard
from deskhand.desktopd.hands.devices import Devices
from deskhand.desktopd.hands.direct import DirectHands
from deskhand.desktopd.hands.keyboard import Keyboard
from deskhand.desktopd.hands.keymap import Keymap
from deskhand.desktopd.hands.keys import parse_chords
from deskhand.desktopd.hands.noting import Noting
from deskhand.desktopd.hands.orders import UNSETTLED_PICTURE, Order, Performed, Reaction, aimed_at
from deskhand.desktopd.hands.pace import paced, ticks
from deskhand.desktopd.hands.scale import Box
from deskhand.desktopd.hands.screen import Screen
from deskhand.desktopd.hands.settle import Frame
from deskhand.desktopd.hands.spacing import ClickSpacing
from deskhand.desktopd.hands.stacking import Stacking
from deskhand.desktopd.results import Result
from deskhand.events import actions
from deskhand.events.actions import Input, Point
from deskhand.events.values import Window

_LEFT = 1
_CLICKS: dict[type[actions.Click], tuple[int, ...]] = {
    actions.LeftClick: (_LEFT,),
    actions.MiddleClick: (2,),
    actions.RightClick: (3,),
    actions.DoubleClick: (_LEFT,) * 2,
    actions.TripleClick: (_LEFT,) * 3,
}
_WHEEL = {"up": 4, "down": 5, "left": 6, "right": 7}
_DRAG_STEPS = 10
_REACTION_S = 0.5
_SETTLE_CAP_S = 2.0
_FIRST_WINDOW_S = 5.0


class Hands:
    def __init__(self, screen: Screen, display: Any, clipboard: Clipboard) -> None:
        self._screen, self._devices, self._windows = screen, Devices(display), Stacking(display)
        self._keymap = Keymap(display, self._windows)
        self._keyboard = Keyboard(self._devices, self._keymap, self._windows, clipboard)
        self._using_display = threading.RLock()
        self.direct = DirectHands(screen, self._devices, self._keyboard, self._windows, self._using_display)
        self._scale, self._encoder = screen.scale, ThreadPoolExecutor(1)
        self._before: Frame | None = None
        self._spacing = ClickSpacing()
        self.noting = Noting(screen, self._devices, self._windows, self._using_display)

    def perform(self, order: Order) -> Performed:
        with self._using_display:
            try:
                if isinstance(order.action, Input):
                    return self._input(order.action, order)
                return Performed(self._observe(order.action))
            except Failure:
                self.let_go()
                raise

    def settle_again(self) -> Reaction:
        """For when the browser has loaded more. The change is that since before the last input."""
        settled = self._screen.settle(self._screen.grab(), 0, None, _SETTLE_CAP_S)
        return Reaction(self._before is None or self._screen.has_changed_since(self._before), settled)

    def let_go(self) -> None:
        with self._using_display:
            self._devices.let_go()

    def await_window(self) -> None:
        """So that the first picture shows the terminal, and the first keys reach it."""
        with self._using_display:
            for _ in ticks(_FIRST_WINDOW_S, 0.005):
                if self._windows.active():
                    return

    def _observe(self, action: actions.ScreenAction) -> Result:
        if isinstance(action, actions.CursorPosition):
            return Result("ok", "X={},Y={}".format(*self._scale.to_picture(self._devices.pointer())))
        shown = self._screen.zoom(action.region) if isinstance(action, actions.Zoom) else self._screen.look()
        return Result("ok", "" if shown.settled else UNSETTLED_PICTURE, png=shown.png)

    def _input(self, action: Input, order: Order) -> Performed:
        points = [self._scale.to_screen(point) for point in aimed_at(action)]
        if isinstance(action, actions.Click) and points:  # First, so that the guard sees what is clicked.
            self._spacing.wait_to_click(points[0])
        guard, views = self._screen.guard, self._screen.views()
        if order.seen and points and (refusal := guard.refusal(order.seen, aimed_at(action)[0], views)):
            return Performed(refusal)
        self._windows.discard_events()
        if getattr(action, "text", None) is not None:
            self._keymap.read()
        if self._before is None or not order.resumes:
            self._before = self._screen.grab()
        before = self._before
        guard.note_input()
        pointer, window = self._send(action, points)
        window = window and replace(window, box=self._scale.box_to_picture(window.box))
        if order.goes_on:
            return Performed(Result("ok", "", window=window))
        before_png = self._encoder.submit(self._screen.encode, before)
        reaction = self._await_reaction(action, before, pointer, order.pressed)
        if order.is_secret:
            self._keyboard.take_back_pasted()
        return Performed(Result("ok", reaction.text, before_png=before_png.result(), window=window), reaction)

    def _send(self, action: Input, points: list[Point]) -> tuple[Point | None, Window | None]:
        if isinstance(action, actions.Type | actions.Key | actions.HoldKey):
            pointer, window = None, self._windows.active()
            self._use_keyboard(action)
        else:
            pointer = points[0] if points else self._devices.pointer()
            window = self._windows.at(pointer)
            self._use_pointer(action, pointer, points[-1] if points else pointer)
        self._devices.sync()
        return pointer, window

    def _await_reaction(
        self, action: Input, before: Frame, pointer: Point | None, pressed: Box | None
    ) -> Reaction:
        if isinstance(action, actions.MouseMove | actions.LeftMouseDown):  # These need have no effect.
            return Reaction(settled=self._screen.settle(before, 0, pointer, _SETTLE_CAP_S))
        settled = self._screen.settle(before, _REACTION_S, pointer, _SETTLE_CAP_S, pressed)
        return Reaction(self._screen.has_changed_since(before), settled)

    def _use_keyboard(self, action: actions.Type | actions.Key | actions.HoldKey) -> None:
        match action:
            case actions.Type(text):
                self._keyboard.type(text)
            case actions.Key(text, repeat):
                for chord in parse_chords(text) * repeat:
                    self._keyboard.press(chord)
                self._windows.catch_up()
            case actions.HoldKey(text, duration):
                with self._keyboard.holding(_together(text)):
                    for _ in ticks(duration, 0.01):
                        self._devices.sync()

    def _use_pointer(self, action: Input, start: Point, end: Point) -> None:
        with self._keyboard.holding(_together(getattr(action, "text", None))):
            self._devices.move(start)
            match action:
                case actions.Click():
                    self._spacing.wait_to_click(start)
                    self._click(*_CLICKS[type(action)])
                    self._spacing.note_click(start)
                case actions.Scroll(direction, amount):
                    self._click(*[_WHEEL[direction]] * amount)
                case actions.LeftClickDrag():
                    self._drag(start, end)
                case actions.LeftMouseDown():
                    self._devices.button_down(_LEFT)
                case actions.LeftMouseUp():
                    self._devices.button_up(_LEFT)

    def _click(self, *buttons: int) -> None:
        # Chromium takes two presses with one timestamp for the same press.
        for button in paced(buttons, 0.002):
            self._devices.button_down(button)
            self._devices.button_up(button)
            self._devices.sync()

    def _drag(self, start: Point, end: Point) -> None:
        # Programs start a drag only on motion, and drop only where they have seen the pointer arrive.
        self._devices.button_down(_LEFT)
        for step in paced(range(1, _DRAG_STEPS + 1), 0.016):
            x, y = (a + (b - a) * step // _DRAG_STEPS for a, b in zip(start, end, strict=True))
            self._devices.move((x, y))
            self._devices.sync()
        self._windows.catch_up()
        self._devices.button_up(_LEFT)


def _together(text: str | None) -> list[int]:
    return [keysym for chord in parse_chords(text) for keysym in chord] if text else []
