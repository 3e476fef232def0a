"""CSV, TSV and their kin."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from deskhand.routines.rows.decoding import decoded
from deskhand.routines.rows.exporting import STATE_COLUMN, unguarded
from deskhand.routines.rows.table import (
    HEADER_WITHIN,
    BadFile,
    Cell,
    Columns,
    Header,
    Line,
    Rows,
    filled,
    is_filled,
    rows_of,
    under,
)

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_NO_SEPARATOR = "\x1f"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # How programs make a spreadsheet show 007.
_LAST_ROW = 1_048_576


def read_delimited(data: bytes, columns: Columns, encoding: str | None) -> Rows:
    text, notes = decoded(data, encoding)
    text = text.removesuffix("\x1a")
    if declared := _DECLARED.match(text):  # A spreadsheet does not show that line, nor count it.
        text = text[declared.end() :]
    separator = declared[1] if declared and declared[1] != '"' else _separator(text, columns)
    header = _header(text, separator, columns, spaced=False)
    spaced = header is not None and _is_spaced(header)
    if spaced or header is None or columns.missing_from(header):
        header = columns.best_header(islice(_lines(text, separator, spaced=True), HEADER_WITHIN))
        spaced = True
    header = columns.require(header)
    body = under(header, _lines(text, separator, spaced))
    _require_aligned(header, body)
    if STATE_COLUMN in header.line.cells:
        body = [Line(line.number, [unguarded(str(cell)) for cell in line.cells]) for line in body]
    return Rows(rows_of(header, body), notes)


def _separator(text: str, columns: Columns) -> str:
    """The one under which the header names the most of the routine's columns."""
    found = {each: header for each in _SEPARATORS if (header := _header(text, each, columns, spaced=True))}
    most = max((len(header.places) for header in found.values()), default=0)
    widths = {each: len(header.line.cells) for each, header in found.items() if len(header.places) == most}
    fitting = [each for each, width in widths.items() if width > 1]
    if most and len(fitting) > 1:
        kinds = " or ".join(_SEPARATORS[each] for each in fitting)
        raise BadFile(f"Its columns could be separated by {kinds}. Add a first line such as sep={fitting[0]}")
    return max(fitting, key=widths.__getitem__, default=_NO_SEPARATOR)


def _header(text: str, separator: str, columns: Columns, *, spaced: bool) -> Header | None:
    lines = []
    with suppress(BadFile):  # Under the wrong separator, quotes seem out of place.
        for line in islice(_lines(text, separator, spaced), HEADER_WITHIN):
            lines.append(line)
    return columns.best_header(lines)


def _is_spaced(header: Header) -> bool:
    """As in `name, amount`, where the space belongs to the separator."""
    later = [str(cell) for cell in header.line.cells[1:] if cell]
    return bool(later) and all(cell.startswith(" ") for cell in later)


def _lines(text: str, separator: str, spaced: bool) -> Iterator[Line]:
    return filled(_all_lines(text, separator, spaced and separator != " "))


def _all_lines(text: str, separator: str, spaced: bool) -> Iterator[Line]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=spaced, strict=True
    )
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            if number > _LAST_ROW:
                raise BadFile(f"It has over {_LAST_ROW:,} lines. Remove the empty ones.")
            if any(cells):
                yield Line(number, [_shown(cell) for cell in cells])
    except csv.Error as error:
        if "field limit" in str(error):
            raise BadFile(f"Row {number + 1} has a value that is far too long, or an open quote.") from None
        raise BadFile(
            f"Row {number + 1} has a quote that is not closed, or text after a closing quote. "
            'Put the whole value in quotes, and write each quote inside it as "".'
        ) from None


def _shown(cell: str) -> Cell:
    kept = cell.startswith("=") and _KEPT_AS_TEXT.fullmatch(cell)
    return kept[1] if kept else cell


def _require_aligned(header: Header, body: list[Line]) -> None:
    """A separator too many or too few would put values in the wrong fields."""
    width, used = len(header.line.cells), max(places[0] for places in header.places.values()) + 1
    all_trail = len({len(line.cells) for line in body}) == 1
    for number, cells in body:
        sizes = (
            f"Row {number} has {len(cells)} {'cell' if len(cells) == 1 else 'cells'}, and the header {width}"
        )
        if len(cells) > width and (any(map(is_filled, cells[width:])) or not all_trail):
            raise BadFile(f"{sizes}, so its values may be shifted. Quote any value that holds the separator.")
        if len(cells) < used:
            raise BadFile(
                f"{sizes}, so its values may be shifted. Give it an empty cell for each that it lacks."
            )
