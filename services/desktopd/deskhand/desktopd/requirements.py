"""What a machine needs before it can run a sandbox, and what to do when it lacks it."""

import ctypes.util
import os
import shutil
import subprocess
from pathlib import Path

from deskhand.desktopd import bubblewrap
from deskhand.runtime.settings import Settings

_PROGRAMS = {
    "bwrap": "bubblewrap",
    "Xtigervnc": "tigervnc-standalone-server",
    "xkbcomp": "x11-xkb-utils",
    "openbox": "openbox",
    "xterm": "xterm",
    bubblewrap.PYTHON: "python3",
}
_LIBRARIES = {f"xcb-{name}": f"libxcb-{name}0" for name in ("randr", "render", "shm", "xfixes")}
# The same on Debian and Ubuntu. The browser is not: see `find_browser`.
DEBIAN_PACKAGES = (*_PROGRAMS.values(), *_LIBRARIES.values(), "fonts-dejavu-core")
# Those that run inside a sandbox, and so what a container needs.
DESKTOP_PACKAGES = (*(name for name in _PROGRAMS.values() if name != "bubblewrap"), "fonts-dejavu-core")

_BROWSER_FOLDERS = (Path("/usr/lib/chromium"), Path("/opt/google/chrome"))
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")


def missing_programs() -> list[str]:
    """A sentence for each. Only the system's own folders count, since a sandbox sees no others."""
    missing = {name: fix for name, fix in _PROGRAMS.items() if not _installed(name)}
    missing |= {f"lib{name}": fix for name, fix in _LIBRARIES.items() if not ctypes.util.find_library(name)}
    return [
        f"{name} is not installed. Run `make setup`, or `sudo apt-get install {package}`."
        for name, package in missing.items()
    ]


def _installed(program: str) -> bool:
    return shutil.which(program, path=None if program == "bwrap" else bubblewrap.PATH) is not None


def sandbox_problem(settings: Settings) -> str | None:
    """Why no sandbox can start here, with the fix. It finds out by starting an empty one."""
    if missing := missing_programs():
        return " ".join(missing)
    uid, gid = bubblewrap.sandbox_ids()
    drop_root = f"import os; os.setgid({gid}); os.setuid({uid})"
    command = [*bubblewrap.isolation(settings.data_dir), bubblewrap.PYTHON, "-ISc", drop_root]
    try:
        trial = subprocess.run(command, env={}, stdin=subprocess.DEVNULL, capture_output=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired) as error:
        return explain_failure(type(error).__name__)
    return explain_failure(trial.stderr.decode(errors="replace")) if trial.returncode else None


def explain_failure(stderr: str) -> str:
    cause = stderr.strip().rpartition("\n")[2].rstrip(".") or "it gave no reason"
    return f"bubblewrap cannot make a sandbox here ({cause}). {_fix()}"


def _fix() -> str:
    if os.geteuid() != 0 and _APPARMOR_SWITCH.exists() and _APPARMOR_SWITCH.read_text().strip() == "1":
        return (
            "AppArmor restricts user namespaces (kernel.apparmor_restrict_unprivileged_userns=1). "
            "Run `make setup`, which installs a profile for bwrap."
        )
    return (
        "It needs version 0.8 or later, and the right to make namespaces: check the sysctls "
        "user.max_user_namespaces and kernel.unprivileged_userns_clone. "
        "docs/deploy.md says what a container must allow."
    )


def find_browser(settings: Settings) -> Path | None:
    """The program of a Chromium build itself, never a script that launches one."""
    if settings.browser:
        named = settings.browser.expanduser().resolve()
        folders = [named] if named.is_dir() else [named.parent, Path("/usr/lib") / named.name]
    else:
        own = settings.data_dir / "browser"
        folders = [own, *sorted(own.glob("*/")), *_BROWSER_FOLDERS]
    programs = (folder.resolve() / name for folder in folders for name in ("chrome", "chromium"))
    return next(filter(_is_browser, programs), None)


def _is_browser(program: Path) -> bool:
    # Its whole folder is shown to sandboxes, so that must be a browser's own. A snap cannot run in one.
    in_own_folder = os.access(program.with_name("resources.pak"), os.R_OK)
    runs = os.access(program, os.X_OK) and program.is_file()
    return in_own_folder and runs and not program.is_relative_to("/snap")


def browser_problem(settings: Settings) -> str | None:
    """Sandboxes start without a browser, but `xdg-open` then fails with this."""
    if find_browser(settings):
        return None
    cause = "DESKHAND_BROWSER names no Chromium build" if settings.browser else "No browser is installed"
    return (
        f"{cause} that a sandbox can run (a snap cannot). Run `make setup`, install Debian's chromium "
        "or Google Chrome's .deb, or set DESKHAND_BROWSER to the `chrome` of an unpacked build."
    )
