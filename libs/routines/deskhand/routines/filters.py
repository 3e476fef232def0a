"""How a value is written so that it stays text. Where no spelling is safe, a filter refuses it."""

import html
import json
import re
from collections.abc import Callable
from urllib.parse import quote

_Filter = Callable[[str], str]
_AS_CODE = "since a program reads it as code. Change the routine to pass it as an argument of its own."


class Unfit(Exception):
    """A value cannot go where the routine puts it. The message names it, and the fix."""


def _only(pattern: str, why: str) -> _Filter:
    def checked(value: str) -> str:
        if not re.fullmatch(pattern, value, re.DOTALL):
            raise Unfit(why)
        return value

    return checked


_line = _only(r"[^\r\n]*", "must be one line here. Take the line break out.")


def _pattern(special: str) -> _Filter:
    def escaped(value: str) -> str:
        text = "".join(f"\\{sign}" if sign in special else sign for sign in _line(value))
        return re.sub("^-", "[-]", text) if "&" not in special else text

    return escaped


def _single(value: str) -> str:
    return value.replace("'", "'\\''")


def _cell(value: str) -> str:
    return '"' + value.replace('"', '""') + '"' if re.search(r'[,;"\t\r\n]', value) else value


# These undo one layer of reading, whatever the text means, so they also follow a filter that is named.
LAYERS: dict[str, _Filter] = {
    "shell": lambda value: f"'{_single(value)}'",
    "shell_single": _single,  # Inside '…'.
    "shell_double": lambda value: f"\"'{_single(value)}'\"",  # Inside "…".
    "printf": lambda value: re.sub("^-", r"\\055", value.replace("\\", "\\\\").replace("%", "%%")),
    "backslashes": lambda value: value.replace("\\", "\\\\"),
}
FILTERS: dict[str, _Filter] = {
    "raw": str,
    "url": lambda value: quote(value, safe=""),
    "path": quote,
    "json": lambda value: json.dumps(value, ensure_ascii=False)[1:-1],
    # Inside any string of Python or JavaScript.
    "string": lambda value: re.sub(r"[^\w \x80-\U0010ffff]", lambda sign: f"\\x{ord(sign[0]):02x}", value),
    "sql": lambda value: value.replace("'", "''"),
    "html": html.escape,
    "csv": _cell,
    "csv_quoted": lambda value: value.replace('"', '""'),
    "csv_part": _only(r'[^,;"\t\r\n]*', 'may not hold , ; " a tab or a line break, as it is part of a cell.'),
    "grep": _pattern("\\.*[^$"),
    "egrep": _pattern("\\.*[^$+?(){}|"),
    "sed": _pattern("\\.*[^$&/"),
    "esed": _pattern("\\.*[^$&/+?(){}|"),
    "line": _line,
    "typed": _only(r"[^\x00-\x1f\x7f]*", "may hold no tab or line break, since it is typed into a terminal."),
    "filename": _only(r"(?!\.\.$)[^/]*", "may hold no /, since it is part of a file's name."),
    "form": _only(r'(?![@<"\s])[^;]*', "would be read by curl as a file or an option. Use --form-string."),
    "body": _only(r"(?!@).*", "would be read by curl as a file's name. Use --data-raw."),
    "number": _only(
        r"-?(0|[1-9][0-9]*)(\.[0-9]+)?",
        "must be a number with no zeros in front, since a program reads it as code.",
    ),
    "plain": _only(r"(?!-)[\w.,@+:-]*", f"may hold only letters, digits and . , @ + : -, {_AS_CODE}"),
    "words": _only(r"[\w .,@+:-]*", f"may hold only letters, digits, spaces and . , @ + : -, {_AS_CODE}"),
    **LAYERS,
}
