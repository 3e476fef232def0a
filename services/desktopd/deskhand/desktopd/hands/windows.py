"""Which window an input goes to, and whether it has caught up."""

from typing import Any

from Xlib import X, error
from Xlib.protocol.event import ClientMessage

from deskhand.desktopd.hands.pace import ticks
from deskhand.events.actions import Point
from deskhand.events.values import Window

_PING_CAP_S = 3.0
_PROPERTY_WORDS = 256


class Windows:
    def __init__(self, display: Any) -> None:
        self._display, self._root = display, display.screen().root
        self._root.change_attributes(event_mask=X.SubstructureNotifyMask)  # Pings are answered here.
        self._pings = 0

    def active(self) -> Window | None:
        return self._describe(self._active_id())

    def at(self, point: Point) -> Window | None:
        for window_id in reversed(self._property(self._root.id, "_NET_CLIENT_LIST_STACKING")):
            if window := self._describe(window_id):
                x, y, width, height = window.box
                if x <= point[0] < x + width and y <= point[1] < y + height:
                    return window
        return None

    def active_answers_pings(self) -> bool:
        return self._atom("_NET_WM_PING") in list(self._property(self._active_id(), "WM_PROTOCOLS"))

    def catch_up(self, cap_s: float = _PING_CAP_S) -> None:
        """Wait until the active window has handled all that was sent, if it has a way to say so."""
        window_id = self._active_id()
        if self.active_answers_pings():
            self._ping(window_id)
            for _ in ticks(cap_s, 0.001):
                if self._active_id() != window_id or self._answered():
                    return

    def discard_events(self) -> None:
        self._events()

    def _ping(self, window_id: int) -> None:
        self._pings += 1
        window = self._window(window_id)
        data = (32, [self._atom("_NET_WM_PING"), self._pings, window_id, 0, 0])
        window.send_event(ClientMessage(window=window, client_type=self._atom("WM_PROTOCOLS"), data=data))

    def _answered(self) -> bool:
        answer = [self._atom("_NET_WM_PING"), self._pings]
        return any(
            each.type == X.ClientMessage and list(each.data[1][:2]) == answer for each in self._events()
        )

    def _events(self) -> list[Any]:
        return [self._display.next_event() for _ in range(self._display.pending_events())]

    def _active_id(self) -> int:
        return int(next(iter(self._property(self._root.id, "_NET_ACTIVE_WINDOW")), 0))

    def _describe(self, window_id: int) -> Window | None:
        window = self._window(window_id)
        try:
            if window.get_attributes().map_state != X.IsViewable:
                return None
            size, origin = window.get_geometry(), self._root.translate_coords(window, 0, 0)
        except error.XError:
            return None
        title = self._text(window_id, "_NET_WM_NAME") or self._text(window_id, "WM_NAME")
        application = self._text(window_id, "WM_CLASS").rstrip("\0").rpartition("\0")[2]
        return Window(title, application, (origin.x, origin.y, size.width, size.height))

    def _text(self, window_id: int, name: str) -> str:
        value = self._property(window_id, name)
        return value.decode(errors="replace") if isinstance(value, bytes) else ""

    def _property(self, window_id: int, name: str) -> Any:
        try:
            found = self._window(window_id).get_property(self._atom(name), 0, 0, _PROPERTY_WORDS)
        except error.XError:
            return ()
        return found.value if found else ()

    def _window(self, window_id: int) -> Any:
        return self._display.create_resource_object("window", window_id)

    def _atom(self, name: str) -> int:
        return int(self._display.get_atom(name))
