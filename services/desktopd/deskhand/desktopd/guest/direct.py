"""Any file by its path, and any program by its name. No shell reads either."""

import os
import shutil
import stat
import subprocess
import threading
from base64 import b64decode, b64encode
from contextlib import suppress
from pathlib import Path

from .wire import Failure, Handler


def write_bytes(path: str, upload: str, offset: int, data: str, is_last: bool) -> None:
    target = _resolved(path)
    partial = target.parent / f".upload-{upload}"
    try:
        if target.exists() and not target.is_file():
            raise Failure(f"Cannot write {path}: it is not a regular file.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("r+b" if offset else "wb") as file:
            file.seek(offset)
            file.write(b64decode(data))
        if is_last:
            partial.chmod(0o644)
            partial.replace(target)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise Failure(f"Cannot write {path}: {error.strerror}.") from None


def read_bytes(path: str, offset: int, size: int) -> str:
    target = _resolved(path)
    try:
        if not stat.S_ISREG(target.stat().st_mode):
            raise Failure(f"Cannot read {path}: it is not a regular file.")
        with target.open("rb") as file:
            file.seek(offset)
            return b64encode(file.read(size)).decode()
    except OSError as error:
        raise Failure(f"Cannot read {path}: {error.strerror}.") from None


def launch(command: list[str]) -> None:
    if not shutil.which(command[0]):
        raise Failure(f"There is no program {command[0]}. Install it on the computer's machine.")
    quiet = subprocess.DEVNULL
    try:
        program = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
    except OSError as error:
        raise Failure(f"Cannot start {command[0]}: {error.strerror}.") from None
    threading.Thread(target=program.wait, daemon=True).start()


def _resolved(path: str) -> Path:
    if "\0" in path:
        raise Failure("A path cannot hold a NUL character.")
    return Path(os.path.realpath(Path.home() / path))


HANDLERS: dict[str, Handler] = {"write_bytes": write_bytes, "read_bytes": read_bytes, "launch": launch}
