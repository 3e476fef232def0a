"""`{{name}}` and `{{name|filter}}` in a routine's texts. A value is put in once, and never read again."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from deskhand.routines.filters import FILTERS as FILTERS
from deskhand.routines.filters import Unfit as Unfit

NAME = r"\w(?:[\w .-]{0,62}\w)?"
BRACES = "{{'{{'}}"  # Stands for two that open nothing.
_HOLE = re.compile(rf"{re.escape(BRACES)}|\{{\{{ *({NAME}) *((?:\| *\w+ *)*)\}}\}}")
SPOT = "\0"  # Where a hole is, in a text that is being read for what surrounds its holes.

Values = Mapping[str, str]


class Hole(NamedTuple):
    name: str
    filter: str = ""  # Or several, with | between them.


def parts_of(template: str) -> Iterator[str | Hole]:
    end = 0
    for found in _HOLE.finditer(template):
        if found.start() > end:
            yield template[end : found.start()]
        yield Hole(found[1], found[2].replace(" ", "")[1:]) if found[1] else "{{"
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


def template_of(parts: Iterable[str | Hole]) -> str:
    """The reverse of `parts_of`."""
    template = text = ""
    for part in parts:
        if isinstance(part, str):
            text += part
        else:
            template, text = f"{template}{literal(text)}{{{{{'|'.join(filter(None, part))}}}}}", ""
    return template + literal(text)


def spotted(parts: Iterable[str | Hole]) -> str:
    return "".join(part.replace(SPOT, " ") if isinstance(part, str) else SPOT for part in parts)


def fill(template: str, values: Values, usual: str = "") -> str:
    """`usual` is the filter for a hole that names none."""
    parts = parts_of(template)
    return "".join(part if isinstance(part, str) else value_of(part, values, usual) for part in parts)


def value_of(hole: Hole, values: Values, usual: str = "") -> str:
    if hole.name not in values:
        raise Unfit(f"There is no value for {hole.name}.")
    value = values[hole.name]
    for name in (hole.filter or usual or "raw").split("|"):
        if name not in FILTERS:
            raise Unfit(f"There is no filter {name}. Use one of: {', '.join(FILTERS)}.")
        try:
            value = FILTERS[name](value)
        except Unfit as unfit:
            raise Unfit(f"The value of {hole.name} {unfit}") from None
    return value
