"""The starts of command lines that confine a plain process as a container or a unit would be."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

UID = 10001
_NO_RIGHTS = ["--clear-groups", "--inh-caps=-all", "--bounding-set=-all"]
_READ_ONLY = """
while [ "$1" != -- ]; do mount --bind "$1" "$1" || exit; shift; done; shift
mount -o remount,bind,ro / && cd "$PWD" && exec "$@"
"""


def as_user(uid=UID, gid=UID):
    return ["setpriv", f"--reuid={uid}", f"--regid={gid}", *_NO_RIGHTS, "--no-new-privs"]


@cache
def changes_user():
    """Only root can, and only if the checkout is not in a closed home."""
    probe = [*as_user(), sys.executable, "-Pc", "import deskhand.runtime"]
    return os.geteuid() == 0 and subprocess.run(probe, cwd="/", capture_output=True).returncode == 0


def unprivileged():
    return as_user() if changes_user() else ["setpriv", "--no-new-privs"]


def read_only_but(*folders):
    return ["unshare", "--mount", "sh", "-c", _READ_ONLY, "sh", *folders, "--"] if changes_user() else []


def filtered_by(profile):
    return [sys.executable, "-IS", Path(__file__).with_name("seccomp.py"), profile]


def users_folder(path):
    if not path.exists():
        path.mkdir(parents=True)
        if changes_user():
            os.chown(path, UID, UID)
    return path


@contextmanager
def open_folder():
    """pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory(prefix="deskhand-") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)
