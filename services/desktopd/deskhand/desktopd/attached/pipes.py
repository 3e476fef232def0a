"""Answers desktopd's calls on standard input and output, since Windows cannot hand a socket down."""

import json
import os
import socket
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import NoReturn, cast

from deskhand.desktopd.guest.wire import Handler, answer_calls


class _Pipes:
    """As much of a socket as `answer_calls` uses."""

    def __init__(self) -> None:
        self._replies = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # python-xlib prints its warnings.

    def sendall(self, data: bytes) -> None:
        with suppress(OSError):
            self._replies.write(data)
            self._replies.flush()

    def makefile(self, _: str) -> Iterator[bytes]:
        """When desktopd has gone, every call is told to stop."""
        calls = set()
        for message in sys.stdin.buffer:
            if message.endswith(b"\n"):
                calls.add(json.loads(message)["id"])
                yield message
        for call in calls:
            yield json.dumps({"id": call}).encode()


def serve(prepare: Callable[[], tuple[Mapping[str, Handler], Callable[[], None]]]) -> NoReturn:
    """`prepare` gives the handlers, and what to do at the end."""
    pipes = _Pipes()
    handlers, tidy_up = prepare()
    try:
        answer_calls(cast(socket.socket, pipes), handlers)
        tidy_up()
    finally:
        os._exit(0)  # A thread may be blocked on a display, or on a background job's output.
