"""Room set aside for a computer's records, so that a task can be told of a full disk, and clear it."""

import errno
import os
import shutil
from contextlib import suppress
from pathlib import Path

from deskhand.desktopd.disk import write_durably

_RESERVE_BYTES = 4 * 2**20
_OVERHEAD_BYTES = 16 * 1024


def write_with_reserve(folder: Path, path: Path, data: bytes) -> None:
    """Write `path` durably, from the room kept in the computer's `folder` if there is no other. It blocks."""
    reserve = folder / "reserve"
    while True:
        try:
            write_durably(path, data)
            return _fill(reserve)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT) or not (left := _size(reserve)):
                raise
        # No more than it needs, since a program that is still writing takes whatever is free.
        os.truncate(reserve, max(left - len(data) - _OVERHEAD_BYTES, 0))


def _fill(reserve: Path) -> None:
    if _size(reserve) < _RESERVE_BYTES and hasattr(os, "posix_fallocate"):
        with suppress(OSError), reserve.open("ab") as file:
            if shutil.disk_usage(reserve).free > 2 * _RESERVE_BYTES:
                os.posix_fallocate(file.fileno(), 0, _RESERVE_BYTES)


def _size(reserve: Path) -> int:
    return reserve.stat().st_size if reserve.exists() else 0
