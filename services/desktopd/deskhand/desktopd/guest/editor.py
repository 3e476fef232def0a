"""The text editor: view, create, str_replace and insert."""

import os
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

from .wire import Failure

_MAX_BYTES = 10_000_000
_MAX_ENTRIES = 500
_CONTEXT_LINES = 4


class Editor:
    def __init__(self, working_folder: Callable[[], str]) -> None:
        self._working_folder = working_folder

    def edit(self, action: str, path: str, **arguments: Any) -> str:
        if "\0" in path or not path:
            raise Failure("The path is empty or holds a NUL. Give one such as ~/outputs/notes.txt.")
        file = Path(self._working_folder(), os.path.expanduser(path))
        try:
            return _COMMANDS[action](file, **arguments)
        except FileNotFoundError:
            raise Failure(f"{file} does not exist. View its folder to find the name, or create it.") from None
        except OSError as error:
            advice = f"Check the path; you can write below {Path.home()} and /tmp."
            raise Failure(f"Cannot use {file}: {error.strerror}. {advice}") from None


def _view(file: Path, view_range: list[int] | None) -> str:
    if file.is_dir():
        return _list_folder(file)
    lines = _lines(_read(file))
    if not lines:
        return f"{file} is empty."
    first, last = view_range or (1, -1)
    if not 1 <= first <= len(lines) or (last != -1 and last < first):
        raise Failure(
            f"view_range {view_range} does not fit: {file} has {len(lines)} lines. "
            "Give [first, last], counting from 1; -1 means the end."
        )
    return _numbered(lines, first, len(lines) if last == -1 else last)


def _create(file: Path, file_text: str) -> str:
    file.parent.mkdir(parents=True, exist_ok=True)
    if file.exists():
        _require_regular(file)
    _write(file, file_text)
    return f"Wrote {file}."


def _replace(file: Path, old_str: str, new_str: str) -> str:
    text = _read(file)
    if not old_str:
        raise Failure("old_str is empty. Give the text to replace, or use insert.")
    if old_str not in text or "\n" not in old_str:
        old_str, new_str = _with_line_ends_of(text, old_str), _with_line_ends_of(text, new_str)
    start = text.find(old_str)
    if start < 0:
        raise Failure(f"old_str is not in {file}. View the file and copy the text exactly, spaces included.")
    if text.find(old_str, start + 1) >= 0:
        raise Failure(f"old_str occurs more than once in {file}. Include the lines around the one you mean.")
    return _change(file, text[:start], new_str, text[start + len(old_str) :])


def _insert(file: Path, insert_line: int, insert_text: str) -> str:
    text = _read(file)
    lines = _lines(text)
    if insert_line > len(lines):
        raise Failure(f"{file} has {len(lines)} lines. Give an insert_line from 0 to {len(lines)}.")
    before, after = "".join(lines[:insert_line]), "".join(lines[insert_line:])
    opening = "\n" if before and not before.endswith("\n") else ""
    addition = opening + insert_text.removesuffix("\n") + "\n"
    return _change(file, before, _with_line_ends_of(text, addition), after)


def _change(file: Path, before: str, new: str, after: str) -> str:
    text = before + new + after
    _write(file, text)
    first = before.count("\n") + 1
    last = first + new.count("\n")
    return f"Edited {file}:\n{_numbered(_lines(text), max(1, first - _CONTEXT_LINES), last + _CONTEXT_LINES)}"


def _read(file: Path) -> str:
    if file.stat().st_size > _MAX_BYTES:
        raise Failure(f"{file} is over {_MAX_BYTES:,} bytes. Use head, grep or sed in bash.")
    _require_regular(file)
    with file.open("rb") as opened:
        data = opened.read(_MAX_BYTES)
    if b"\0" in data:
        raise Failure(f"{file} is not UTF-8 text. Open it with xdg-open, or read it in bash.")
    return data.decode(errors="surrogateescape")  # Bytes in another encoding survive an edit.


def _write(file: Path, text: str) -> None:
    data = text.encode(errors="surrogateescape")
    if len(data) > _MAX_BYTES:
        raise Failure(f"{file} would be over {_MAX_BYTES:,} bytes, so it is unchanged. Write it in bash.")
    file.write_bytes(data)


def _require_regular(file: Path) -> None:
    if not file.is_file():
        raise Failure(f"{file} is a folder, a pipe or a device. Name a regular file.")


def _with_line_ends_of(text: str, addition: str) -> str:
    uses_crlf = text.count("\r\n") * 2 > text.count("\n")
    return addition.replace("\r\n", "\n").replace("\n", "\r\n") if uses_crlf else addition


def _lines(text: str) -> list[str]:
    # Not splitlines: it also breaks at form feeds, so its numbers would differ from grep's.
    *whole, rest = text.split("\n")
    return [line + "\n" for line in whole] + ([rest] if rest else [])


def _numbered(lines: list[str], first: int, last: int) -> str:
    shown = (line.rstrip("\r\n") for line in lines[first - 1 : last])
    return "\n".join(f"{number:6}\t{line}" for number, line in enumerate(shown, first))


def _list_folder(folder: Path) -> str:
    found = (path for pattern in ("[!.]*", "[!.]*/[!.]*") for path in folder.glob(pattern))
    paths = sorted(islice(found, _MAX_ENTRIES))
    names = [f"{path.relative_to(folder)}{'/' * os.path.isdir(path)}" for path in paths]
    heading = f"{folder}, two levels deep, without hidden entries, {_MAX_ENTRIES} at most:"
    return "\n".join([heading, *(names or ["(nothing)"])])


_COMMANDS: dict[str, Callable[..., str]] = {
    "view": _view,
    "create": _create,
    "str_replace": _replace,
    "insert": _insert,
}
