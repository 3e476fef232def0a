"""Connects to what listens inside the sandbox, and passes the open socket out."""

import json
import socket
import threading
from contextlib import suppress

_CONNECT_S = 2.0


def open_door() -> socket.socket:
    """Returns desktopd's end."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    threading.Thread(target=_answer, args=(ours,), daemon=True).start()
    return theirs


def _answer(door: socket.socket) -> None:
    with suppress(OSError):
        while request := door.recv(4096):
            number, target = json.loads(request)
            if connection := _connect(target):
                with connection:
                    socket.send_fds(door, [b"%d" % number], [connection.fileno()])
            else:
                door.send(b"%d" % number)


def _connect(target: int | str) -> socket.socket | None:
    places = [(socket.AF_INET, ("127.0.0.1", target)), (socket.AF_INET6, ("::1", target))]
    for family, address in [(socket.AF_UNIX, target)] if isinstance(target, str) else places:
        with suppress(OSError, OverflowError), socket.socket(family) as connection:
            connection.settimeout(_CONNECT_S)
            connection.connect(address)
            return connection.dup()
    return None
