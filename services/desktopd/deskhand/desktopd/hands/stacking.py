"""Asks the window manager to show a program's window, or none."""

from collections.abc import Callable

from Xlib import X
from Xlib.protocol.event import ClientMessage

from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.hands.pace import ticks
from deskhand.desktopd.hands.windows import Windows

_OBEYS_WITHIN_S = 5.0
_ADD, _FROM_A_PAGER = 1, 2


class Stacking(Windows):
    def raise_window(self, application: str, patience_s: float) -> bool:
        """False if none has appeared in that time."""
        found = (self._topmost(application) for _ in ticks(patience_s, 0.02))
        if not (window_id := self._topmost(application) or next(filter(None, found), 0)):
            return False
        maximised = [self._atom(f"_NET_WM_STATE_MAXIMIZED_{way}") for way in ("VERT", "HORZ")]
        self._ask(window_id, "_NET_WM_STATE", _ADD, *maximised, _FROM_A_PAGER)
        self._ask(window_id, "_NET_ACTIVE_WINDOW", _FROM_A_PAGER)
        self._until(lambda: self._belongs(self._active_id(), application))
        return True

    def show_background(self) -> None:
        self._ask(self._root.id, "_NET_SHOWING_DESKTOP", 1)
        self._until(lambda: list(self._property(self._root.id, "_NET_SHOWING_DESKTOP")) == [1])

    def _topmost(self, application: str) -> int:
        stacked = reversed(self._property(self._root.id, "_NET_CLIENT_LIST_STACKING"))
        return next((int(each) for each in stacked if self._belongs(each, application)), 0)

    def _belongs(self, window_id: int, application: str) -> bool:
        return application.lower() in self._text(window_id, "WM_CLASS").lower()

    def _ask(self, window_id: int, request: str, *words: int) -> None:
        data = (32, [*words, 0, 0, 0, 0][:5])
        message = ClientMessage(window=self._window(window_id), client_type=self._atom(request), data=data)
        self._root.send_event(message, event_mask=X.SubstructureRedirectMask)

    def _until(self, is_done: Callable[[], bool]) -> None:
        if not any(is_done() for _ in ticks(_OBEYS_WITHIN_S, 0.005)):
            raise Failure("The window manager did not do it. Close any open menu, and try again.")
