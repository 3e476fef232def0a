"""Which files below ~/outputs become results. A project's source comes before all that surrounds it."""

import os
import stat
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

MAX_FILES = 1_000
MAX_FILE_BYTES = 1_000_000_000
_MAX_ENTRIES = 50_000
_MAX_SENTENCES = 50
_DERIVED = {"node_modules", "__pycache__", ".venv", ".next", ".nuxt", ".svelte-kit", ".parcel-cache", ".tox"}
_MARKS_OF_DERIVED = ("pyvenv.cfg", "CACHEDIR.TAG")  # The second is Cargo's, pytest's and many others'.
_TOO_MANY = f"a task may have {MAX_FILES:,} result files"

_Found = os.stat_result | OSError


def list_outputs() -> dict[str, object]:
    root = _root()
    files: dict[Path, os.stat_result] = {}
    histories: list[Path] = []
    left_out: list[str] = []
    entries = _walk(root) if os.path.lexists(root) else iter(())
    for path, found in islice(entries, _MAX_ENTRIES):
        if objection := _objection(path, found):
            left_out.append(_sentence(path, objection))
        elif isinstance(found, OSError) or path == root:
            continue
        elif stat.S_ISDIR(found.st_mode):
            histories += [path] if path.name == ".git" else []
        elif len(files) < MAX_FILES:
            files[path] = found
        else:
            left_out.append(_sentence(path, _TOO_MANY))
    for history in histories:
        if objection := _add_whole(history, files):
            left_out.insert(0, _sentence(history, f"it is of use only whole, and {objection}"))
    if len(left_out) > _MAX_SENTENCES:
        left_out[_MAX_SENTENCES:] = [f"{len(left_out) - _MAX_SENTENCES} more entries were left out."]
    if next(entries, None):
        left_out.append(f"Only the first {_MAX_ENTRIES:,} entries were looked at.")
    named = {path.relative_to(root).as_posix(): found for path, found in files.items()}
    return {
        "sizes": {name: found.st_size for name, found in named.items()},
        "executable": [name for name, found in named.items() if found.st_mode & stat.S_IXUSR],
        "left_out": left_out,
    }


def _root() -> Path:
    return Path.home() / "outputs"


def _add_whole(folder: Path, files: dict[Path, os.stat_result]) -> str | None:
    """Adds all of its files, or none and says why."""
    more: dict[Path, os.stat_result] = {}
    for path, found in _walk(folder):
        if isinstance(found, OSError) or (stat.S_ISREG(found.st_mode) and _objection(path, found)):
            return "one of its files is too large or cannot be read"
        if stat.S_ISREG(found.st_mode):
            more[path] = found
        if len(files) + len(more) > MAX_FILES:
            return _TOO_MANY
    files.update(more)
    return None


def _walk(root: Path) -> Iterator[tuple[Path, _Found]]:
    """Level by level, so that a large folder cannot crowd out the files beside it."""
    queue = [root]
    for path in queue:
        try:
            found = path.lstat()
            if stat.S_ISDIR(found.st_mode) and (
                path == root or not (path.name == ".git" or _is_derived(path))
            ):
                queue += sorted(path.iterdir())
            yield path, found
        except OSError as error:
            yield path, error


def _is_derived(folder: Path) -> bool:
    if folder == _root() or ".git" in folder.relative_to(_root()).parts:
        return False
    return folder.name in _DERIVED or any(os.path.lexists(folder / mark) for mark in _MARKS_OF_DERIVED)


def _sentence(path: Path, objection: str) -> str:
    shown = os.fsencode(path.relative_to(Path.home())).decode(errors="backslashreplace")
    return f"~/{shown} was left out: {objection}."


def _objection(path: Path, found: _Found) -> str | None:
    if isinstance(found, OSError):
        return f"it cannot be read ({found.strerror})"
    if stat.S_ISDIR(found.st_mode):
        return (
            "it holds installed packages or a cache, which can be made again" if _is_derived(path) else None
        )
    if stat.S_ISLNK(found.st_mode):
        return "it is a link"
    if not stat.S_ISREG(found.st_mode):
        return "it is not a regular file"
    if os.fsencode(path).decode(errors="replace") != str(path):
        return "its name is not UTF-8"
    if not os.access(path, os.R_OK):
        return "it cannot be read (Permission denied)"
    return "it is larger than 1 GB" if found.st_size > MAX_FILE_BYTES else None
