"""File locks. The kernel drops one when its holder dies, so a leftover file proves nothing."""

import fcntl
import os
from pathlib import Path
from typing import Self

from deskhand.runtime.errors import SetupError


class Lock:
    """An open lock file or folder. Whatever was taken is held until it is closed."""

    def __init__(self, path: Path) -> None:
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.fd = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR | os.O_CREAT, 0o600)
        except OSError as error:
            raise SetupError(
                f"Cannot use {path}: {error.strerror}. Choose a folder that you can write to "
                "(DESKHAND_DATA_DIR for data, XDG_CACHE_HOME for fetched programs)."
            ) from None

    def take(self, *, shared: bool = False) -> None:
        fcntl.flock(self.fd, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)

    def try_take(self, *, shared: bool = False) -> bool:
        try:
            fcntl.flock(self.fd, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def release(self) -> None:
        fcntl.flock(self.fd, fcntl.LOCK_UN)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.fd)
