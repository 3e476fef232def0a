"""Whether this machine's screen can be attached."""

import os
import subprocess
import sys
from importlib.util import find_spec

from deskhand.desktopd.attached.part import command, environment
from deskhand.runtime.settings import Settings

_TRIAL_S = 30.0


def screen_problem(settings: Settings) -> str | None:
    """The cause and the fix. It blocks, since it tries the screen."""
    return evident_problem(settings) or _trial_problem()


def evident_problem(settings: Settings) -> str | None:
    if settings.attach == "off":
        return "This machine does not offer its screen. Set DESKHAND_ATTACH to screen or shell."
    if sys.platform == "linux":
        # Through Xwayland, capture and input would reach only some windows.
        if os.environ.get("WAYLAND_DISPLAY") or os.environ.get("XDG_SESSION_TYPE") == "wayland":
            return "A Wayland session cannot be attached. Log in to an X11 (Xorg) session instead."
        if not os.environ.get("DISPLAY"):
            return "There is no display to attach. Start desktopd in a desktop session, or set DISPLAY."
    for package in ("pynput", "psutil") if settings.attach == "shell" else ("pynput",):
        if not find_spec(package):
            return f"{package} is not installed. Run `pip install '.[attach]'` in deskhand's folder."
    return None


def unreachable() -> str:
    if sys.platform == "linux":
        display = os.environ.get("DISPLAY")
        return f"The display {display} does not answer. Check that it runs, and check DISPLAY and XAUTHORITY."
    return (
        "The screen does not answer. Run desktopd in a desktop session, and allow it to record and control."
    )


def _trial_problem() -> str | None:
    quiet = subprocess.DEVNULL
    try:
        subprocess.run(
            command("hands"), env=environment(), stdin=quiet, stderr=quiet, timeout=_TRIAL_S, check=True
        )
    except subprocess.SubprocessError:
        return unreachable()
    return None
