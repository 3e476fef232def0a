"""Finds the header in a grid of cells, and takes the routine's columns from the rows under it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from deskhand.events.team.batches import SourceRow
from deskhand.routines.templates import folded
from deskhand.runtime.text import is_clean

MOST_ROWS = 10_000
MOST_CHARS = 8_000_000  # In the columns that are used.
HEADER_WITHIN = 50  # Rows that are not empty.
_LONGEST_NAME, _NAMES_SHOWN = 200, 12
_TOTAL = re.compile(r"\W*(grand |sub)?(totals?|totale|totaal|sum|summe|gesamt)\W*", re.IGNORECASE)
_UNIT = re.compile(r"[(\[]\D+[)\]]|[$€£¥%]|°[CF]|[kcm]?[glm][²³]?|h|min|pcs|EUR|USD|GBP|CHF")
_AMOUNT = re.compile(r"[-+]?\d[\d\s.,']*")


class BadFile(Exception):
    """The message names the cause and the fix."""


class Unreadable(NamedTuple):
    """A cell that only matters if its column is used."""

    why: str


Cell = str | Unreadable


class Line(NamedTuple):
    number: int
    cells: Sequence[Cell]


class Rows(NamedTuple):
    rows: list[SourceRow]
    notes: list[str]  # What was taken for granted.


class Header(NamedTuple):
    line: Line
    places: dict[str, list[int]]


class Columns:
    def __init__(
        self, needed: Sequence[str], optional: Sequence[str] = (), given: Sequence[str] = ()
    ) -> None:
        """`given` have one value for all rows."""
        self.needed, self.optional, self.given = needed, optional, given

    def best_header(self, lines: Iterable[Line]) -> Header | None:
        """Of two that name as many columns, the first; but a title may be a column's name."""
        headers = [Header(line, self._places(line)) for line in lines]
        return max(headers, key=lambda each: (len(each.places), _is_wide(each.line)), default=None)

    def missing_from(self, header: Header) -> list[str]:
        missing = [name for name in self.needed if name not in header.places]
        return missing if missing or header.places else [*self.optional]

    def require(self, header: Header | None) -> Header:
        if header is None:
            raise BadFile("It is empty. Give a header, and a row for each run.")
        if missing := self.missing_from(header):
            names = [_quoted(cell) for cell in header.line.cells if is_filled(cell)]
            found = ", ".join(names[:_NAMES_SHOWN]) + (", …" if len(names) > _NAMES_SHOWN else "")
            raise BadFile(
                f"It has no column {', '.join(missing)}. Row {header.line.number} has {found}. "
                "Name a column so, or set one value for all rows."
            )
        for name, places in header.places.items():
            if len(places) > 1:
                which = " and ".join(str(place + 1) for place in places[:_NAMES_SHOWN])
                raise BadFile(f"Columns {which} are both named {name}. Rename or remove all but one.")
            if name in self.given:
                raise BadFile(f"{name} is a column, and is also set for all rows. Leave one of them out.")
        return header

    @cached_property
    def _names(self) -> dict[str, str]:
        return {folded(name): name for name in (*self.needed, *self.optional, *self.given)}

    def _places(self, line: Line) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, cell in enumerate(line.cells):
            if isinstance(cell, str) and len(cell) <= _LONGEST_NAME:
                plain = folded(cell.strip("\ufeff\u200b"))
                if name := self._names.get(plain) or self._names.get(plain.strip(":*")):
                    places.setdefault(name, []).append(place)
        return places


def is_filled(cell: Cell) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())


def filled(lines: Iterable[Line]) -> Iterator[Line]:
    return (line for line in lines if any(map(is_filled, line.cells)))


def under(header: Header, lines: Iterable[Line]) -> list[Line]:
    """Less the header once more, as where files were joined."""
    body = []
    for line in lines:
        if line.number > header.line.number and not (_is_wide(line) and line.cells == header.line.cells):
            body.append(line)
        if len(body) > MOST_ROWS:
            raise BadFile(f"It has over {MOST_ROWS:,} rows. Split it.")
    if not body:
        raise BadFile(f"It has a header in row {header.line.number}, and no rows under it.")
    return body


def rows_of(header: Header, body: list[Line]) -> list[SourceRow]:
    places = {name: places[0] for name, places in header.places.items()}
    rows = [
        SourceRow(line.number, {name: _value(line, name, place) for name, place in places.items()})
        for line in body
    ]
    if _looks_like_units(rows):
        raise BadFile(f"Row {rows[0].number} looks like units, and would be entered too. Remove it.")
    first_cell = next(filter(is_filled, body[-1].cells))
    if len(rows) > 1 and _TOTAL.fullmatch(str(first_cell)) and not all(rows[-1].values.values()):
        raise BadFile(f"Row {rows[-1].number} looks like a total, and would be entered too. Remove it.")
    if sum(len(value) for row in rows for value in row.values.values()) > MOST_CHARS:
        raise BadFile(f"Its values are over {MOST_CHARS:,} characters in all. Split it.")
    return rows


def _looks_like_units(rows: list[SourceRow]) -> bool:
    """The first holds nothing else, and some stand over numbers."""
    said = {name: value.strip() for name, value in rows[0].values.items() if value.strip()}
    return all(map(_UNIT.fullmatch, said.values())) and any(
        _AMOUNT.fullmatch(row.values[name].strip()) for name in said for row in rows[1:2]
    )


def _value(line: Line, name: str, place: int) -> str:
    cell = line.cells[place] if place < len(line.cells) else ""
    if isinstance(cell, Unreadable):
        raise BadFile(f"In row {line.number}, {name} {cell.why}")
    if not is_clean(cell):
        raise BadFile(f"In row {line.number}, {name} holds a NUL or half a character. Remove it.")
    return cell.replace("\r\n", "\n")


def _is_wide(line: Line) -> bool:
    return sum(map(is_filled, line.cells)) > 1


def _quoted(cell: Cell) -> str:
    return f"“{cell.strip()[:40]}”" if isinstance(cell, str) else "a cell that cannot be read"
