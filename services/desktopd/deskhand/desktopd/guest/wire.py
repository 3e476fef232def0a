"""The answering end of a `Line`: one JSON object a line, and a thread for each call."""

import json
import os
import socket
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from typing import Any

Handler = Callable[..., object]
_current = threading.local()
_sending = threading.Lock()
_line: socket.socket


class Failure(Exception):
    """A call could not be done. The message is for the model, and names the cause and the fix."""


def stop_requested() -> bool:
    """Whether desktopd wants the call that this thread serves to end early."""
    return bool(_current.stop.is_set())


def announce(stream: str, text: str) -> None:
    """Tell desktopd what was printed, during a call or after it."""
    _send({"printed": [stream, text]})


def answer_calls(line: socket.socket, handlers: Mapping[str, Handler]) -> None:
    """Return when desktopd is gone."""
    global _line
    _line = line
    threading.excepthook = _crash
    stops: dict[int, threading.Event] = {}

    def answer(call: dict[str, Any]) -> None:
        _current.stop = stops[call["id"]]
        try:
            reply = {"value": handlers[call["name"]](**call["args"])}
        except Failure as failure:
            reply = {"failure": str(failure)}
        del stops[call["id"]]
        _send({"id": call["id"], **reply})

    for message in map(json.loads, line.makefile("rb")):
        if "name" in message:
            stops[message["id"]] = threading.Event()
            threading.Thread(target=answer, args=(message,), daemon=True).start()
        elif stop := stops.get(message["id"]):
            stop.set()


def _send(message: dict[str, object]) -> None:
    data = json.dumps(message, ensure_ascii=False).encode(errors="replace") + b"\n"
    with _sending:
        _line.sendall(data)


def _crash(crash: threading.ExceptHookArgs) -> None:
    # desktopd starts the desktop again. The error's own words are left out: they may quote typed text.
    frame = traceback.extract_tb(crash.exc_traceback)[-1]
    print(f"{crash.exc_type.__name__} at {frame.filename}:{frame.lineno}", file=sys.stderr, flush=True)
    os._exit(1)
