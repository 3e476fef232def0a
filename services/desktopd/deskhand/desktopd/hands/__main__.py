"""Take the X connections that desktopd sends, then answer its calls."""

import io
import os
import resource
import socket
import sys
from contextlib import suppress

import msgspec
import mss.tools
from PIL import Image

from deskhand.desktopd.bubblewrap import UNPRIVILEGED_ID
from deskhand.desktopd.guest.wire import Handler, answer_calls
from deskhand.desktopd.hands import spot
from deskhand.desktopd.hands.clipboard import Clipboard
from deskhand.desktopd.hands.connections import open_capture, open_display
from deskhand.desktopd.hands.orders import Order
from deskhand.desktopd.hands.playing import PlayingHands
from deskhand.desktopd.hands.screen import Screen

_MEMORY_BYTES = 2**30


def main() -> None:
    line = socket.socket(fileno=int(sys.argv[1]))
    _, connections, _, _ = socket.recv_fds(line, 1, 3)
    if not connections:
        return
    screen = Screen(open_capture(connections[0]))
    hands = PlayingHands(screen, open_display(connections[1]), Clipboard(open_display(connections[2])))
    _load_codecs()
    _give_up_privileges()
    handlers: dict[str, Handler] = {
        **hands.noting.handlers(),
        "act": lambda **order: msgspec.to_builtins(hands.perform(msgspec.convert(order, Order))),
        "settle": lambda: msgspec.to_builtins(hands.settle_again()),
        "look": lambda untouched: msgspec.to_builtins(screen.look(untouched)),
        "let_go": hands.let_go,
        "ping": screen.ping,
        **hands.direct.handlers(),
        **hands.handlers(),
        "await_window": hands.await_window,
    }
    with suppress(ConnectionError):
        answer_calls(line, handlers)


def _load_codecs() -> None:
    """While their files can still be read."""
    pixels = Image.frombytes("RGB", (2, 2), bytes(16), "raw", "BGRX")
    png = mss.tools.to_png(pixels.tobytes(), pixels.size)
    spot.has_changed(Image.open(io.BytesIO(png or b"")), pixels, (0, 0), touched=False)


def _give_up_privileges() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    if os.geteuid() == 0:
        os.setgroups([])
        os.setgid(UNPRIVILEGED_ID)
        os.setuid(UNPRIVILEGED_ID)


if __name__ == "__main__":
    main()
    os._exit(0)  # A thread may be blocked on a frozen X server.
