"""Files on their way into ~/inputs and out of ~/outputs."""

import os
import shutil
import stat
from base64 import b64decode, b64encode
from pathlib import Path

from .listing import MAX_FILE_BYTES, list_outputs
from .wire import Failure, Handler

# Never wait on a pipe, and on Windows never change a line end.
_PLAIN = getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def put_file(folder: str, name: str, offset: int, data: str, executable: bool) -> None:
    path = _below(folder, name)
    flags = os.O_WRONLY | _PLAIN | (0 if offset else os.O_CREAT | os.O_TRUNC)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(os.open(path, flags, 0o755 if executable else 0o644), "wb") as file:
            file.seek(offset)
            file.write(b64decode(data))
        if path.match(".git/HEAD"):  # Results hold no empty folders, and git needs these even if they are.
            for needed in ("objects", "refs"):
                path.with_name(needed).mkdir(exist_ok=True)
    except OSError as error:
        raise Failure(f"Cannot write ~/{folder}/{name}: {error.strerror}.") from None


def get_output(name: str, offset: int, size: int) -> str:
    path = _below("outputs", name)
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise Failure(f"~/outputs/{name} is not a regular file.")
        with open(os.open(path, os.O_RDONLY | _PLAIN), "rb") as file:
            file.seek(offset)
            # A file that is still growing must come to an end too.
            return b64encode(file.read(max(0, min(size, MAX_FILE_BYTES - offset)))).decode()
    except OSError as error:
        raise Failure(f"Cannot read ~/outputs/{name}: {error.strerror}.") from None


def empty_folders() -> None:
    """The folders themselves stay, since a program may be working in one. No link is followed."""
    try:
        for folder in (Path.home() / "inputs", Path.home() / "outputs"):
            if folder.is_symlink() or not folder.is_dir():
                folder.unlink(missing_ok=True)
                folder.mkdir()
            for path in folder.iterdir():
                (shutil.rmtree if path.is_dir() and not path.is_symlink() else os.unlink)(path)
    except (OSError, RecursionError):
        raise Failure("Cannot empty ~/inputs and ~/outputs.") from None


def _below(folder: str, name: str) -> Path:
    path = Path.home() / folder / name
    if "\0" in name or name.startswith("/") or os.path.realpath(path) != str(path):
        raise Failure(f"{name!r} is not a plain path below ~/{folder}. Give one without links or '..'.")
    return path


HANDLERS: dict[str, Handler] = {
    "put_file": put_file,
    "list_outputs": list_outputs,
    "get_output": get_output,
    "empty_folders": empty_folders,
}
