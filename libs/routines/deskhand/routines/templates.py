"""`{{name}}` and `{{name|filter}}` in a routine's texts. A value is put in once, and never read again."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple
from urllib.parse import quote

NAME = r"\w(?:[\w .-]{0,62}\w)?"
BRACES = "{{'{{'}}"  # Stands for two that open nothing.
_HOLE = re.compile(rf"{re.escape(BRACES)}|\{{\{{ *({NAME}) *(?:\| *(\w+) *)?\}}\}}")

Values = Mapping[str, str]


class Unfit(Exception):
    """A value cannot go where the routine puts it. The message names it, and the fix."""


class Hole(NamedTuple):
    name: str
    filter: str = ""


def parts_of(template: str) -> Iterator[str | Hole]:
    end = 0
    for found in _HOLE.finditer(template):
        if found.start() > end:
            yield template[end : found.start()]
        yield Hole(found[1], found[2] or "") if found[1] else "{{"
        end = found.end()
    if end < len(template):
        yield template[end:]


def folded(name: str) -> str:
    """Names that differ only in case, spaces, `-` and `_` are the same."""
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", name).casefold())


def holes_in(template: str) -> list[Hole]:
    return [part for part in parts_of(template) if isinstance(part, Hole)]


def literal(text: str) -> str:
    """A template that stands for exactly this text."""
    return _HOLE.sub(lambda found: BRACES + literal(found[0][2:]), text)


def fill(template: str, values: Values, usual: str = "") -> str:
    """`usual` is the filter for a hole that names none."""
    parts = parts_of(template)
    return "".join(part if isinstance(part, str) else value_of(part, values, usual) for part in parts)


def value_of(hole: Hole, values: Values, usual: str = "") -> str:
    if hole.name not in values:
        raise Unfit(f"There is no value for {hole.name}.")
    if (change := FILTERS.get(hole.filter or usual or "raw")) is None:
        raise Unfit(f"There is no filter {hole.filter}. Use one of: {', '.join(FILTERS)}.")
    try:
        return change(values[hole.name])
    except Unfit as unfit:
        raise Unfit(f"The value of {hole.name} {unfit}") from None


def _only(pattern: str, why: str) -> Callable[[str], str]:
    def checked(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise Unfit(why)
        return value

    return checked


FILTERS: dict[str, Callable[[str], str]] = {
    "raw": str,
    "url": lambda value: quote(value, safe=""),
    "json": lambda value: json.dumps(value, ensure_ascii=False)[1:-1],
    # Inside any string of Python or JavaScript.
    "string": lambda value: re.sub(r"[^\w \x80-\U0010ffff]", lambda sign: f"\\x{ord(sign[0]):02x}", value),
    "number": _only(r"-?[0-9]+(\.[0-9]+)?", "must be a number, since a program reads it as code."),
    "plain": _only(
        r"(?!-)[\w.,@+:-]*",
        "may hold only letters, digits and . , @ + : -, since a program reads it as code. "
        "Change the routine to pass it as an argument of its own.",
    ),
}
