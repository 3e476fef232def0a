"""Makes the files that tasks are given, and reads those that they leave."""

import csv
import io
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal, InvalidOperation

from deskhand.evals.case import Evidence, Wrong

Rows = Iterable[Sequence[object]]


def as_csv(rows: Rows) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def csv_rows(evidence: Evidence, name: str) -> list[list[str]]:
    try:
        return [row for row in csv.reader(io.StringIO(evidence.text(name))) if row]
    except csv.Error as error:
        raise Wrong(f"{name} is not CSV: {error}.") from None


def as_xlsx(sheet: str, rows: Rows) -> bytes:
    from openpyxl import Workbook

    book, file = Workbook(), io.BytesIO()
    book.worksheets[0].title = sheet
    for row in rows:
        book.worksheets[0].append([*row])
    book.save(file)
    return file.getvalue()


def sheets(evidence: Evidence, name: str) -> dict[str, list[tuple[object, ...]]]:
    """Each sheet's rows that are not empty. A formula counts by the value saved with it."""
    from openpyxl import load_workbook

    raw = evidence.read(name)
    try:
        book = load_workbook(io.BytesIO(raw), data_only=True)
    except Exception as error:  # noqa: BLE001 - What openpyxl raises depends on how the file is broken.
        raise Wrong(f"{name} is not a workbook: {error!r}.") from None
    return {each.title: [row for row in each.values if any(row)] for each in book.worksheets}


def as_zip(files: Mapping[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def as_pdf(*lines: str) -> bytes:
    """One page of ASCII lines with no brackets, in a fixed-width font."""
    text = "BT /F 13 Tf 20 TL 60 780 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R "
        "/Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Courier >> >> >> >>",
        f"<< /Length {len(text)} >>\nstream\n{text}\nendstream",
    ]
    body, index = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    return f"{body}{index}trailer\n<< /Size 5 /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n".encode("ascii")


def money(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"


def as_money(text: str) -> str:
    """So that 12.5 equals 12.50. What is no amount stays as it is."""
    try:
        amount = Decimal(text)
        return f"{amount:.2f}" if amount == round(amount, 2) else text
    except InvalidOperation:
        return text


def by_line(rows: Iterable[object]) -> dict[str, object]:
    return {f"line {number}": row for number, row in enumerate(rows, 1)}
