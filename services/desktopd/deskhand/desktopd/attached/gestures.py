"""What each computer action does on an attached screen."""

import threading

from msgspec.structs import replace

from deskhand.desktopd.attached.keyboard import Keyboard
from deskhand.desktopd.attached.monitor import Monitor
from deskhand.desktopd.attached.pointer import Pointer
from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.hands.pace import check_not_stopped, ticks
from deskhand.desktopd.results import Result
from deskhand.events import actions
from deskhand.events.actions import Input, Point

_CLICKS: dict[type[actions.Click], tuple[str, int]] = {
    actions.LeftClick: ("left", 1),
    actions.DoubleClick: ("left", 2),
    actions.TripleClick: ("left", 3),
    actions.MiddleClick: ("middle", 1),
    actions.RightClick: ("right", 1),
}
_REACTION_S = 0.5
_Keys = actions.Type | actions.Key | actions.HoldKey


class Gestures:
    def __init__(self, monitor: Monitor, pointer: Pointer, keyboard: Keyboard) -> None:
        self._monitor, self._pointer, self._keyboard = monitor, pointer, keyboard
        self._geometry = monitor.geometry
        self._one_at_a_time = threading.RLock()

    def perform(self, action: actions.ScreenAction) -> Result:
        with self._one_at_a_time:
            try:
                return self._input(action) if isinstance(action, Input) else self._observe(action)
            except BaseException:
                self.let_go()  # Even in a crash: a key that stays down is a person's key.
                raise

    def let_go(self) -> None:
        with self._one_at_a_time:
            self._pointer.let_go()
            self._keyboard.let_go()

    def _observe(self, action: actions.ScreenAction) -> Result:
        if isinstance(action, actions.CursorPosition):
            return Result("ok", "X={},Y={}".format(*self._geometry.pointer_in_picture(self._here())))
        if isinstance(action, actions.Zoom):
            return Result("ok", "", png=self._monitor.zoom(action.region))
        return Result("ok", "", png=self._monitor.look().png)

    def _input(self, action: Input) -> Result:
        path = [] if isinstance(action, _Keys) else self._path(action)
        pointer = path[0] if path else None
        before, window = self._monitor.grab(), self._keyboard.window(pointer)
        check_not_stopped()
        if isinstance(action, _Keys):
            self._use_keys(action)
        else:
            with self._keyboard.holding(getattr(action, "text", None)):
                self._use_pointer(action, path)
        is_quiet = isinstance(action, actions.MouseMove | actions.LeftMouseDown)
        settled = self._monitor.settle(before, 0 if is_quiet else _REACTION_S, pointer)
        return Result(
            "ok",
            "OK" if settled else "OK. The screen was still changing.",
            before_png=self._monitor.encode(before),
            window=window and replace(window, box=self._geometry.box_in_picture(window.box)),
        )

    def _path(self, action: Input) -> list[Point]:
        named = [getattr(action, name, None) for name in ("start_coordinate", "coordinate")]
        return [self._geometry.to_pointer(point) for point in named if point] or [self._here()]

    def _here(self) -> Point:
        (x, y), (left, top, width, height) = self._pointer.position(), self._geometry.monitor
        if not (left <= x < left + width and top <= y < top + height):
            raise Failure("The pointer is on another monitor, which you cannot see. Move it to a coordinate.")
        return x, y

    def _use_keys(self, action: _Keys) -> None:
        if isinstance(action, actions.Type):
            self._keyboard.type(action.text)
        elif isinstance(action, actions.Key):
            self._keyboard.press(action.text, action.repeat)
        else:
            with self._keyboard.holding(action.text):
                for _ in ticks(action.duration, 0.01):
                    pass

    def _use_pointer(self, action: Input, path: list[Point]) -> None:
        self._pointer.move(path[0])
        match action:
            case actions.Click():
                self._pointer.click(*_CLICKS[type(action)])
            case actions.Scroll(direction, notches):
                self._pointer.scroll(direction, notches)
            case actions.LeftClickDrag():
                self._pointer.drag(*path)
            case actions.LeftMouseDown():
                self._pointer.press("left")
            case actions.LeftMouseUp():
                self._pointer.release("left")
