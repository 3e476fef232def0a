"""The X server, the window manager and the terminal."""

import os
import socket
import subprocess
import sys
import tempfile
import threading
from typing import Any

_X_SERVER = (
    "Xtigervnc :0 -depth 24 -extension GLX -noreset -nolisten tcp -s 0 -rfbport -1"
    " -rfbunixpath /tmp/.vnc -rfbunixmode 0600 -SecurityTypes None -AlwaysShared -AcceptSetDesktopSize=0"
)
_TERMINAL = ("xterm", "-geometry", "110x34+24+24")


def start(width: int, height: int, connections: int) -> list[socket.socket]:
    """Return connections to the X server, once windows can be opened on it."""
    _start_vital([*_X_SERVER.split(), "-geometry", f"{width}x{height}", "-displayfd", "1"])
    _start_vital(
        ["openbox", "--sm-disable", "--config-file", "/run/deskhand/openbox.xml", "--startup", "echo"]
    )
    return [_connect() for _ in range(connections)]


def open_terminal() -> None:
    quiet = subprocess.DEVNULL
    terminal = subprocess.Popen(_TERMINAL, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
    threading.Thread(target=terminal.wait, daemon=True).start()


def _start_vital(command: list[str]) -> None:
    """Wait for the line that says it is ready. When it ends, so does the sandbox."""
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, start_new_session=True)
        assert process.stdout
        with process.stdout as ready:
            if not ready.readline():
                log.seek(0)
                said = " ".join(log.read().decode(errors="replace").split())
                sys.exit(f"{command[0]} did not start: {said[-300:]}")
    threading.Thread(target=_end_with, args=(process,), daemon=True).start()


def _end_with(process: "subprocess.Popen[Any]") -> None:
    process.wait()
    os._exit(0)


def _connect() -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.connect("/tmp/.X11-unix/X0")
    return connection
