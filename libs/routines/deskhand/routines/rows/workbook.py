"""xlsx workbooks."""

import io
import re
import warnings
import zipfile
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice, repeat
from typing import Any

import openpyxl
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.escape import unescape

from deskhand.routines.rows.formats import LOCAL_DATES, Unshowable, shown
from deskhand.routines.rows.table import (
    HEADER_WITHIN,
    BadFile,
    Cell,
    Columns,
    Header,
    Line,
    Rows,
    Unreadable,
    filled,
    rows_of,
    under,
)

MOST_UNPACKED_BYTES = 48 * 2**20
_MOST_CELLS, _MOST_PARTS, _LAST_ROW = 2_000_000, 2000, 1_048_576
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
_NO_RESULT = "is a formula whose result is not in the file. Open it in a spreadsheet program, and save it."
_LOCAL_DATE = (
    "Some dates have the format that follows each computer's region, and are given as year-month-day. "
    "For another order, give those cells a format of their own."
)


def read_workbook(data: bytes, columns: Columns, sheet: str | None) -> Rows:
    try:
        has_formulas = _has_formulas(data)
        with warnings.catch_warnings(action="ignore"), closing(_opened(data, results=True)) as book:
            formulas = _opened(data, results=False) if has_formulas else None
            sheets = [_Sheet(each, formulas and formulas[each.title]) for each in _candidates(book, sheet)]
            chosen, header = _chosen(sheets, columns)
            body = under(header, chain(chosen.top, chosen.rest))
            _require_unmerged(chosen, header, body)
            rows = rows_of(header, body)
    except BadFile:
        raise
    except Exception as error:  # noqa: BLE001 - A damaged workbook makes openpyxl raise anything at all.
        raise BadFile(
            f"It is damaged, or no xlsx workbook ({type(error).__name__}). Save it again."
        ) from None
    is_local = any(places[0] in chosen.local_dates for places in header.places.values())
    return Rows(rows, [_LOCAL_DATE] if is_local else [])


def _has_formulas(data: bytes) -> bool:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        # Unpacking stops at the size that a part states, so a false one gains nothing.
        if len(parts) > _MOST_PARTS or sum(part.file_size for part in parts) > MOST_UNPACKED_BYTES:
            limit = f"{MOST_UNPACKED_BYTES // 2**20} MiB or {_MOST_PARTS:,} parts"
            raise BadFile(f"Unpacked, it is over {limit}. Save only the sheet with the rows, or as CSV.")
        if "[Content_Types].xml" not in archive.namelist():
            raise BadFile("It is an archive, or a spreadsheet of another kind. Save it as xlsx or CSV.")
        sheets = [part for part in parts if "worksheets/" in part.filename]
        return any(_FORMULA.search(archive.open(part).read(part.file_size)) for part in sheets)


def _opened(data: bytes, *, results: bool) -> Any:
    return openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=results, keep_links=False)


def _candidates(book: Any, name: str | None) -> list[Any]:
    if name is None:
        return [each for each in book.worksheets if each.sheet_state == "visible"]
    if named := [
        each for each in book.worksheets if each.title.strip().casefold() == name.strip().casefold()
    ]:
        return named
    raise BadFile(f"It has no sheet “{name}”. It has {', '.join(each.title for each in book.worksheets)}.")


class _Sheet:
    def __init__(self, results: Any, formulas: Any) -> None:
        self.title: str = results.title
        self._results, self.local_dates = results, set[int]()
        self.rest = filled(self._lines(results, formulas))
        self.top = list(islice(self.rest, HEADER_WITHIN))

    def merged(self) -> list[str]:
        with self._results._get_source() as source:  # Only a sheet that is loaded whole would tell.
            return [span.decode() for span in _MERGED.findall(source.read())]

    def _lines(self, results: Any, formulas: Any) -> Iterator[Line]:
        for sheet in filter(None, (results, formulas)):
            sheet.reset_dimensions()  # Some programs state them wrongly.
        written, seen = formulas.iter_rows() if formulas else repeat(()), 0
        for number, (cells, sources) in enumerate(zip(results.iter_rows(), written, strict=False), start=1):
            seen += len(cells)
            if seen > _MOST_CELLS or number > _LAST_ROW:
                raise BadFile(
                    f"The sheet {self.title} spans over {_MOST_CELLS:,} cells. Copy the rows to a new one."
                )
            if cells:
                yield Line(number, [self._cell(cell, sources, place) for place, cell in enumerate(cells)])

    def _cell(self, cell: Any, sources: Any, place: int) -> Cell:
        if cell.value is None:
            is_formula = place < len(sources) and sources[place].data_type == "f"
            return Unreadable(_NO_RESULT) if is_formula and cell.data_type != "str" else ""
        if cell.data_type == "e":
            return Unreadable(f"shows the error {cell.value}. Correct it.")
        if isinstance(cell.value, str):
            return unescape(cell.value)
        if cell.number_format in LOCAL_DATES:
            self.local_dates.add(place)
        try:
            return shown(cell.value, cell.number_format or "General")
        except Unshowable:
            return Unreadable(f"has the format {cell.number_format}, which is not known here. Make it text.")


def _require_unmerged(sheet: _Sheet, header: Header, body: list[Line]) -> None:
    """Only the first of merged cells holds what they all show."""
    numbers = [line.number for line in body]
    for span in sheet.merged():
        left, top, right, bottom = (each or 0 for each in range_boundaries(span))
        for name, (place, *_) in header.places.items():
            first = bisect_left(numbers, top + (place + 1 == left))
            if left <= place + 1 <= right and first < len(numbers) and numbers[first] <= bottom:
                raise BadFile(
                    f"In row {numbers[first]}, {name} is part of the merged cells {span}. "
                    "Give each row its own value, or remove a row that is no data."
                )


def _chosen(sheets: list[_Sheet], columns: Columns) -> tuple[_Sheet, Header]:
    found = [(sheet, header) for sheet in sheets if (header := columns.best_header(sheet.top))]
    fitting = [(sheet, header) for sheet, header in found if not columns.missing_from(header)]
    with_rows = [(sheet, header) for sheet, header in fitting if sheet.top[-1] is not header.line]
    if len(with_rows) > 1:
        names = ", ".join(f"“{sheet.title}”" for sheet, _ in with_rows)
        raise BadFile(f"The sheets {names} all have the routine's columns. Name the sheet to use.")
    if not found:
        columns.require(None)
    sheet, header = max(with_rows or fitting or found, key=lambda each: len(each[1].places))
    return sheet, columns.require(header)
