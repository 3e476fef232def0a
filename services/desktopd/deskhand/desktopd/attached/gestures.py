"""What each computer action does on an attached screen."""

import threading

from msgspec.structs import replace

from deskhand.desktopd.attached.keyboard import Keyboard
from deskhand.desktopd.attached.monitor import Monitor
from deskhand.desktopd.attached.pointer import Pointer
from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.hands.orders import UNSETTLED_PICTURE, Order, Reaction, aimed_at
from deskhand.desktopd.hands.pace import check_not_stopped, ticks
from deskhand.desktopd.hands.settle import Frame
from deskhand.desktopd.hands.spacing import ClickSpacing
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
_SETTLE_CAP_S = 2.0
_Keys = actions.Type | actions.Key | actions.HoldKey


class Gestures:
    def __init__(self, monitor: Monitor, pointer: Pointer, keyboard: Keyboard) -> None:
        self._monitor, self._pointer, self._keyboard = monitor, pointer, keyboard
        self._geometry, self._spacing = monitor.geometry, ClickSpacing()
        self._one_at_a_time = threading.RLock()

    def perform(self, order: Order) -> Result:
        action = order.action
        with self._one_at_a_time:
            try:
                return self._input(action, order) if isinstance(action, Input) else self._observe(action)
            except BaseException:
                self.let_go()  # Even in a crash: a key that stays down is a person's key.
                raise

    def let_go(self) -> None:
        with self._one_at_a_time:
            self._pointer.let_go()
            self._keyboard.let_go()

    def _observe(self, action: actions.ScreenAction) -> Result:
        if isinstance(action, actions.CursorPosition):
            return Result("ok", "X={},Y={}".format(*self._geometry.to_picture(self._here())))
        shown = (
            self._monitor.zoom(action.region) if isinstance(action, actions.Zoom) else self._monitor.look()
        )
        return Result("ok", "" if shown.settled else UNSETTLED_PICTURE, png=shown.png)

    def _input(self, action: Input, order: Order) -> Result:
        aims, guard = aimed_at(action), self._monitor.guard
        path = [] if isinstance(action, _Keys) else [*map(self._geometry.to_pointer, aims)] or [self._here()]
        if isinstance(action, actions.Click):
            self._spacing.wait_to_click(path[0])
        if order.seen and aims and (refusal := guard.refusal(order.seen, aims[0], self._monitor.views())):
            return refusal
        pointer = path[0] if path else None
        before, window = self._monitor.grab(), self._keyboard.window(pointer)
        check_not_stopped()
        guard.note_input()
        if isinstance(action, _Keys):
            self._use_keys(action)
        else:
            with self._keyboard.holding(getattr(action, "text", None)):
                self._use_pointer(action, path)
        reaction = self._await_reaction(action, before, pointer and self._geometry.to_frame(pointer))
        window = window and replace(window, box=self._geometry.box_to_picture(window.box))
        return Result("ok", reaction.text, before_png=self._monitor.encode(before), window=window)

    def _await_reaction(self, action: Input, before: Frame, at: Point | None) -> Reaction:
        needs_none = isinstance(action, actions.MouseMove | actions.LeftMouseDown)
        settled = self._monitor.settle(before, 0 if needs_none else _REACTION_S, at, _SETTLE_CAP_S)
        return Reaction(needs_none or self._monitor.has_changed_since(before), settled)

    def _here(self) -> Point:
        pointer = self._pointer.position()
        if not self._geometry.shows(pointer):
            raise Failure("The pointer is on another monitor, which you cannot see. Move it to a coordinate.")
        return pointer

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
                self._spacing.note_click(path[0])
            case actions.Scroll(direction, notches):
                self._pointer.scroll(direction, notches)
            case actions.LeftClickDrag():
                self._pointer.drag(*path)
            case actions.LeftMouseDown():
                self._pointer.press("left")
            case actions.LeftMouseUp():
                self._pointer.release("left")
