"""From a file's bytes to its rows. A file that could be read in two ways is refused."""

from deskhand.routines.rows.delimited import read_delimited
from deskhand.routines.rows.table import BadFile, Columns, Rows

MOST_BYTES = 16 * 2**20
_FOREIGN = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    b"%PDF-": "a PDF",
    b"\x1f\x8b": "compressed",
}


def read_rows(data: bytes, columns: Columns, sheet: str | None = None, encoding: str | None = None) -> Rows:
    """The kind of file is told by its bytes, since names are often wrong. Raises `BadFile`."""
    if len(data) > MOST_BYTES:
        raise BadFile(f"It is over {MOST_BYTES // 2**20} MiB. Split it.")
    if kind := next((kind for start, kind in _FOREIGN.items() if data.startswith(start)), None):
        raise BadFile(f"It is {kind}. Save it as xlsx, with no password, or as CSV.")
    if data.startswith(b"PK\x03\x04"):
        from deskhand.routines.rows.workbook import read_workbook  # openpyxl is slow to import.

        return read_workbook(data, columns, sheet)
    if sheet is not None:
        raise BadFile("It is a text file, which has no sheets. Leave the sheet out.")
    return read_delimited(data, columns, encoding)
