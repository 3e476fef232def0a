"""Writing that survives a power cut, removal that a task cannot mislead, and a lock. All of it blocks."""

import errno
import os
import shutil
import sqlite3
import stat
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import structlog

log = structlog.get_logger()


def write_durably(path: Path, data: bytes) -> None:
    draft = path.with_suffix(".draft")
    with draft.open("wb") as file:
        if data:  # An empty file is all in its folder's entry.
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    draft.replace(path)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    if sys.platform == "win32":  # It cannot open a folder.
        return
    fd = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(fd)
    finally:
        os.close(fd)


def remove_tree(folder: Path) -> None:
    """Only once its sandbox is dead. No link below `folder` is followed."""
    if sys.platform == "linux":
        # Unlike shutil, these mind no depth and stop at a mount.
        for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf", "--one-file-system"]):
            subprocess.run([*command, "--", folder], stderr=subprocess.DEVNULL, start_new_session=True)
    else:
        shutil.rmtree(folder, onerror=_remove_read_only)
    if folder.exists():
        log.warning("home_not_removed", folder=str(folder))


def _remove_read_only(_: Callable[..., object], path: str, __: object) -> None:
    with suppress(OSError):
        if stat.S_ISREG(os.lstat(path).st_mode):
            os.chmod(path, stat.S_IWRITE)
            os.unlink(path)


@contextmanager
def exclusive_lock(path: Path) -> Iterator[None]:
    """Raises `BlockingIOError` if another holds it. It ends with its process, however that ends."""
    # SQLite is the standard library's one file lock that is the same on every system.
    with ExitStack() as held:
        try:
            database = held.enter_context(closing(sqlite3.connect(path, timeout=0, isolation_level=None)))
            database.execute("PRAGMA journal_mode = OFF")
            database.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            is_held = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
            raise OSError(errno.EAGAIN if is_held else errno.EIO, str(error), str(path)) from None
        yield
