"""Offers text as the clipboard or also the primary selection, and knows when a window has taken it."""

import os
import queue
import select
import threading
from typing import Any

from Xlib import X, Xatom
from Xlib.protocol.event import SelectionNotify

_REQUEST_BYTES = 200_000  # One X request holds 256 kB.


class Clipboard:
    """Only its own thread uses its connection, since a window may ask at any time."""

    def __init__(self, display: Any) -> None:
        self._display = display
        self._window = display.screen().root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)
        self._formats = [display.get_atom(name) for name in ("UTF8_STRING", "text/plain;charset=utf-8")]
        self._data = b""
        self._offers: queue.Queue[tuple[bytes, bool]] = queue.Queue()
        self._wake = os.eventfd(0)
        self.taken = threading.Event()
        threading.Thread(target=self._serve, daemon=True).start()

    def offer(self, text: str, as_primary: bool = False) -> None:
        """Empty text takes the offer back."""
        self._offers.put((text.encode(), as_primary))
        os.eventfd_write(self._wake, 1)
        self._offers.join()

    def _serve(self) -> None:
        while True:
            while self._display.pending_events():
                event = self._display.next_event()
                if event.type == X.SelectionRequest:
                    self._answer(event)
            if self._wake in select.select([self._display, self._wake], [], [])[0]:
                os.eventfd_read(self._wake)
                self._own(*self._offers.get())
                self._offers.task_done()

    def _own(self, data: bytes, as_primary: bool) -> None:
        self._data = data
        for selection in (self._display.get_atom("CLIPBOARD"), *([Xatom.PRIMARY] if as_primary else [])):
            self._window.set_selection_owner(selection, X.CurrentTime)
        self._display.sync()
        self.taken.clear()

    def _answer(self, request: Any) -> None:
        window, target = request.requestor, request.target
        where = request.property or target
        if target == self._display.get_atom("TARGETS"):
            window.change_property(where, Xatom.ATOM, 32, [target, *self._formats])
        elif target in self._formats:
            window.change_property(where, target, 8, b"")
            for start in range(0, len(self._data), _REQUEST_BYTES):
                part = self._data[start : start + _REQUEST_BYTES]
                window.change_property(where, target, 8, part, X.PropModeAppend)
        else:
            where = X.NONE
        same = {"time": request.time, "requestor": window, "selection": request.selection, "target": target}
        window.send_event(SelectionNotify(property=where, **same))
        self._display.sync()
        if target in self._formats:
            self.taken.set()
