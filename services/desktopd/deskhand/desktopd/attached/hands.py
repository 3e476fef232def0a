"""The process that sees an attached screen and works its keyboard and pointer."""

import sys
from collections.abc import Callable

import msgspec

from deskhand.desktopd.attached.keyboard import Keyboard
from deskhand.desktopd.attached.monitor import Monitor
from deskhand.desktopd.attached.pipes import serve
from deskhand.desktopd.guest.wire import Handler
from deskhand.desktopd.hands.orders import Order


def _prepare() -> tuple[dict[str, Handler], Callable[[], None]]:
    monitor = Monitor()  # First: on Windows it makes the process aware of DPI, pointer and all.
    # pynput connects as it is imported, and may print as it does.
    from deskhand.desktopd.attached.gestures import Gestures
    from deskhand.desktopd.attached.pointer import Pointer

    gestures = Gestures(monitor, Pointer(), _keyboard())

    def act(**order: object) -> object:
        return msgspec.to_builtins(gestures.perform(msgspec.convert(order, Order)))

    handlers: dict[str, Handler] = {
        "act": act,
        "look": lambda: msgspec.to_builtins(monitor.look()),
        "let_go": gestures.let_go,
        "is_unchanged": monitor.is_unchanged,
    }
    return handlers, gestures.let_go


def _keyboard() -> Keyboard:
    if sys.platform == "linux":
        from deskhand.desktopd.attached.x_keyboard import XKeyboard

        return XKeyboard()
    from deskhand.desktopd.attached.pynput_keyboard import PynputKeyboard

    return PynputKeyboard()


if __name__ == "__main__":
    serve(_prepare)
