"""Starts the sandbox's browser, and finds the port that its DevTools have picked."""

import subprocess
from contextlib import suppress
from pathlib import Path

from . import processes
from .wire import Failure, Handler

_PROFILE = ".config/browser"


def start_browser() -> None:
    try:
        opened = subprocess.run(["xdg-open"], stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except OSError as error:
        raise Failure(f"Cannot start the browser: {error}. Close some programs and try again.") from None
    if opened.returncode:
        raise Failure(f"Cannot start the browser. {opened.stderr.decode(errors='replace').strip()}")


def find_browser() -> dict[str, object]:
    """A second launch lives only until it has handed its address to the first."""
    profile = Path.home() / _PROFILE
    found: dict[str, object] = {"launches": sum(_is_launch(pid, profile) for pid in processes.running())}
    with suppress(OSError, ValueError), (profile / "DevToolsActivePort").open() as announced:
        port, path = announced.read(200).split()
        found |= {"port": int(port), "path": path}
    return found


def _is_launch(pid: int, profile: Path) -> bool:
    try:
        # Chromium joins its arguments with spaces once it runs.
        words = Path(f"/proc/{pid}/cmdline").read_bytes().replace(b"\0", b" ").split()
        if not words:  # As for a moment while a program starts or ends.
            return Path(f"/proc/{pid}/comm").read_bytes().startswith((b"chrom", b"setsid"))
    except OSError:
        return False
    is_child = any(word.startswith(b"--type=") for word in words)
    return b"--user-data-dir=" + bytes(profile) in words and not is_child


HANDLERS: dict[str, Handler] = {"start_browser": start_browser, "find_browser": find_browser}
