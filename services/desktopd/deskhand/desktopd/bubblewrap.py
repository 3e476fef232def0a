"""What a bubblewrap sandbox sees of the host. Every option here is in bubblewrap 0.8."""

import os
import shutil
from pathlib import Path

from deskhand.desktopd.vendors import packaged_folders

PYTHON = "/usr/bin/python3"
PATH = "/usr/local/bin:/usr/bin:/bin"
# No account has it: it lies in a range that neither Debian nor systemd hands out.
UNPRIVILEGED_ID = 60999

_SHARED = (
    "/etc/alternatives",
    "/etc/fonts",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/mime.types",
    "/etc/os-release",
    "/etc/protocols",
    "/etc/services",
    "/etc/ssl/certs",
    "/etc/ssl/openssl.cnf",
    "/etc/X11",
    "/etc/xdg/libfm",
    "/etc/xdg/openbox",
    "/etc/xdg/pcmanfm",
    "/etc/xpdf",
    "/var/cache/fontconfig",
    "/var/lib/openbox",
)
_SCRATCH_BYTES = {"/tmp": 2**31, "/var/tmp": 2**29, "/dev/shm": 2**30, "/run/shell": 2**26}


def sandbox_ids() -> tuple[int, int]:
    """The user and group of a sandbox's processes, as the host sees them."""
    return (UNPRIVILEGED_ID, UNPRIVILEGED_ID) if os.geteuid() == 0 else (os.geteuid(), os.getegid())


def isolation(data_dir: Path) -> list[str]:
    """The start of a command line: an empty machine with the host's programs, read-only."""
    return [
        shutil.which("bwrap") or "/usr/bin/bwrap",
        *("--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"),
        *("--die-with-parent", "--new-session", "--clearenv", "--hostname", "computer", "--chdir", "/"),
        *_privileges(),
        *_system(data_dir),
        *("--proc", "/proc", "--dev", "/dev"),
    ]


def _privileges() -> list[str]:
    if os.geteuid() != 0:
        return ["--unshare-user"]
    # Root mounts what only root can reach; the first program inside then gives root up for good.
    kept = ("CAP_SETUID", "CAP_SETGID", "CAP_NET_BIND_SERVICE")
    return ["--cap-drop", "ALL", *(word for name in kept for word in ("--cap-add", name))]


def _system(data_dir: Path) -> list[str]:
    options = ["--ro-bind", "/usr", "/usr"]
    for folder in map(Path, ("/bin", "/sbin", "/lib", "/lib32", "/lib64")):
        if folder.is_symlink():
            options += ["--symlink", str(folder.readlink()), str(folder)]
        elif folder.is_dir():
            options += ["--ro-bind", str(folder), str(folder)]
    vendors = packaged_folders()
    for path in (*_SHARED, *vendors):
        options += ["--dir", str(Path(path).parent), "--ro-bind-try", path, path]
    if data_dir.is_dir() and any(map(data_dir.resolve().is_relative_to, ("/usr", *vendors))):
        options += ["--tmpfs", str(data_dir.resolve()), "--remount-ro", str(data_dir.resolve())]
    return options


def scratch() -> list[str]:
    options = []
    for folder, size in _SCRATCH_BYTES.items():
        options += ["--perms", "1777", "--size", str(size), "--tmpfs", folder]
    return [*options, "--perms", "1777", "--dir", "/tmp/.X11-unix"]
