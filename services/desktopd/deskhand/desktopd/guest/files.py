"""Files on their way into ~/inputs and out of ~/outputs."""

import os
import stat
from base64 import b64decode, b64encode
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from .wire import Failure, Handler

MAX_FILES = 1_000
MAX_FILE_BYTES = 1_000_000_000
_MAX_ENTRIES = 50_000
_MAX_SENTENCES = 50
# Never wait on a pipe, and on Windows never change a line end.
_PLAIN = getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def put_file(folder: str, name: str, offset: int, data: str) -> None:
    path = _below(folder, name)
    flags = os.O_WRONLY | _PLAIN | (0 if offset else os.O_CREAT | os.O_TRUNC)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(os.open(path, flags, 0o644), "wb") as file:
            file.seek(offset)
            file.write(b64decode(data))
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


def _below(folder: str, name: str) -> Path:
    path = Path.home() / folder / name
    if "\0" in name or name.startswith("/") or os.path.realpath(path) != str(path):
        raise Failure(f"{name!r} is not a plain path below ~/{folder}. Give one without links or '..'.")
    return path


def list_outputs() -> dict[str, object]:
    root = Path.home() / "outputs"
    sizes: dict[str, int] = {}
    left_out: list[str] = []
    entries = _walk(root) if os.path.lexists(root) else iter(())
    for path, found in islice(entries, _MAX_ENTRIES):
        name = str(path.relative_to(root))
        if objection := _objection(path, found, len(sizes)):
            shown = os.fsencode(path.relative_to(Path.home())).decode(errors="backslashreplace")
            left_out.append(f"~/{shown} was left out: {objection}.")
        elif isinstance(found, os.stat_result) and stat.S_ISREG(found.st_mode) and path != root:
            sizes[name] = found.st_size
    if len(left_out) > _MAX_SENTENCES:
        left_out[_MAX_SENTENCES:] = [f"{len(left_out) - _MAX_SENTENCES} more entries were left out."]
    if next(entries, None):
        left_out.append(f"Only the first {_MAX_ENTRIES:,} entries were looked at.")
    return {"sizes": sizes, "left_out": left_out}


def _walk(root: Path) -> Iterator[tuple[Path, os.stat_result | OSError]]:
    """Level by level, so that a large folder cannot crowd out the files beside it."""
    queue = [root]
    for path in queue:
        try:
            found = path.lstat()
            if stat.S_ISDIR(found.st_mode):
                queue += sorted(path.iterdir())
            yield path, found
        except OSError as error:
            yield path, error


def _objection(path: Path, found: os.stat_result | OSError, files_so_far: int) -> str | None:
    if isinstance(found, OSError):
        return f"it cannot be read ({found.strerror})"
    if stat.S_ISDIR(found.st_mode):
        return None
    if stat.S_ISLNK(found.st_mode):
        return "it is a link"
    if not stat.S_ISREG(found.st_mode):
        return "it is not a regular file"
    if os.fsencode(path).decode(errors="replace") != str(path):
        return "its name is not UTF-8"
    if not os.access(path, os.R_OK):
        return "it cannot be read (Permission denied)"
    if found.st_size > MAX_FILE_BYTES:
        return "it is larger than 1 GB"
    return f"a task may have {MAX_FILES:,} result files" if files_so_far >= MAX_FILES else None


HANDLERS: dict[str, Handler] = {"put_file": put_file, "list_outputs": list_outputs, "get_output": get_output}
