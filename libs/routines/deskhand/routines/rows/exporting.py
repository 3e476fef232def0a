"""A ledger as a spreadsheet, in which every value stays text."""

import csv
import io
import re
from collections.abc import Iterator, Sequence

from deskhand.events.team.batch_views import RowView

STATE_COLUMN = "row state"
_MARKS = {
    "seen": "seen on screen only",
    "by_person": "done by a person",
    "skipped": "left out",
    "missed": "not read",
    None: "not done",
}
# What a spreadsheet would run. A plain negative number is harmless.
_FORMULA = re.compile(r"(?!-[\d.,]+\Z)'*(?:\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r])")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def as_csv(columns: Sequence[str], rows: Sequence[RowView]) -> bytes:
    text = io.StringIO()
    lines = (
        [f"'{cell}" if _FORMULA.match(cell) else cell for cell in line] for line in _table(columns, rows)
    )
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(lines)
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel takes it for the local code page.


def unguarded(cell: str) -> str:
    """For a ledger that is corrected and run again."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def as_xlsx(columns: Sequence[str], rows: Sequence[RowView]) -> bytes:
    import openpyxl  # It is slow to import.
    from openpyxl.cell import Cell, WriteOnlyCell

    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet("Ledger")
    sheet.freeze_panes = "A2"

    def text_cell(text: str) -> Cell:
        cell = WriteOnlyCell(sheet, _NOT_IN_XML.sub(lambda sign: f"_x{ord(sign[0]):04X}_", text))
        cell.data_type, cell.number_format = "s", "@"
        return cell

    for line in _table(columns, rows):
        sheet.append([text_cell(text) if text else None for text in line])
    book.save(file)
    return file.getvalue()


def _table(columns: Sequence[str], rows: Sequence[RowView]) -> Iterator[list[str]]:
    outputs = list(dict.fromkeys(name for row in rows for name in row.outputs))
    own = [STATE_COLUMN, "row reason", *(f"output: {name}" for name in outputs)]
    yield ["source row", *columns, *own, "row steps", "routine version", "row task"]
    for row in rows:
        steps = [
            f"{n}. {step.goal}: {_MARKS.get(step.mark, step.mark)}" for n, step in enumerate(row.steps, 1)
        ]
        yield [
            str(row.number),
            *(row.values.get(name, "") for name in columns),
            row.state,
            row.reason or "",
            *(row.outputs.get(name, "") for name in outputs),
            "\n".join(steps),
            str(row.version or ""),
            row.task or "",
        ]
