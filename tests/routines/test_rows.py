"""Files of rows as people save them, and ledgers as spreadsheets."""

import csv
import io
import itertools
import re
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest

from deskhand.events.team.batch_views import RowView
from deskhand.routines.rows.exporting import as_csv, as_xlsx
from deskhand.routines.rows.reading import read_rows
from deskhand.routines.rows.table import MOST_ROWS, BadFile, Columns

COLUMNS = Columns(["code", "full_name"], ["city"], ["desk"])
TWO = [("007", "Muñoz, José"), ("12", "Zoë")]
CLEAN = 'code,full_name\n007,"Muñoz, José"\n12,Zoë\n'


def read(data, columns=COLUMNS, **options):
    found = read_rows(data.encode() if isinstance(data, str) else data, columns, **options)
    return {row.number: tuple(row.values[name] for name in sorted(row.values)) for row in found.rows}


def workbook(*rows, formats=(), merged=(), **more_sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, lines in {"": rows, **more_sheets}.items():
        sheet = book.create_sheet(title) if title else book.active
        for line in lines:
            sheet.append(line)
    for place, pattern in dict(formats).items():
        book.active[place].number_format = pattern
    for span in merged:
        book.active.merge_cells(span)
    book.save(file)
    return file.getvalue()


def rewritten(data, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if "sheet1" in name else old.read(name))
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")),
        *(CLEAN.replace("\n", ending) for ending in ("\r\n", "\r")),
        *(f"code{each}full_name\n007{each}Muñoz, José\n12{each}Zoë" for each in ";\t|"),
        "sep=~\ncode~full_name\n007~Muñoz, José\n12~Zoë\n\n~\n\x1a",
        ' CODE ,Notes,Full Name:\n007,a;b,"Muñoz, José"\n12,,Zoë',
        'code, full-name\n007, "Muñoz, José"\n12, Zoë',
        'code,full_name\n="007","Muñoz, José",\n12,Zoë,',
        'code,full_name,notes\n007,"Muñoz, José",a\n12,Zoë',
        workbook(
            ["Full name", None, "Code"], ["Muñoz, José", "=1/0", "007"], ["Zoë", None, 12], Notes=[["a"]]
        ),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(data):
    assert read(data) == dict(enumerate(TWO, start=2))


def test_rows_have_the_numbers_that_a_spreadsheet_shows():
    text = '"Code"\nof May; all desks\n\ncode,full_name\n1,"two\r\nlines"\n , \n\ncode,full_name\n2, b \n'

    assert read(text) == {5: ("1", "two\nlines"), 9: ("2", " b ")}
    assert read(workbook(["Title"], [], ["code", "full_name"], [], [1, "a"])) == {5: ("1", "a")}


def test_cells_may_be_merged_where_no_value_is_lost():
    rows = ["Title"], ["code", "notes", "full_name"], [1, "both", "a"], [2, None, "b"]

    assert read(workbook(*rows, merged=["A1:D1", "B3:B4", "C4:D4"])) == {3: ("1", "a"), 4: ("2", "b")}


def test_one_column_needs_no_separator():
    assert read('Code\n1,5\n"a;b"\ncode\n', Columns(["code"])) == {2: ("1,5",), 3: ("a;b",), 4: ("code",)}


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Пётр Иванович Сидоров из Москвы", "cp1251"),
        ("Michał Wałęsa, Łódź, książka", "cp1250"),
        ("山田太郎さんの東京都の住所です", "cp932"),
        ("Åsa Øst, Françoise, 5 € “net”", "cp1252"),
    ],
)
def test_a_code_page_is_guessed_with_a_note_or_can_be_named(name, encoding):
    data = f"code;full_name\n1;{name}\n".encode(encoding)

    assert read(data) == read(data, encoding=encoding) == {2: ("1", name)}
    assert "was read as" in read_rows(data, COLUMNS).notes[0]


WESTERN = [
    "é",
    "ü",
    "ñ",
    "€",
    "5 €",
    "€5",
    "£5",
    "20°C",
    "m³/h",
    "½ kg",
    "“x”",
    "…",
    "¡Sí!",
    "créé",
    "Ääkkönen",
    "MÜLLER",
    "Ação",
    "lunedì",
    "n°5",
    "1\xa0200",
    "O’Brien",
]


def test_no_ordinary_western_file_is_taken_for_another_code_page():
    for names in itertools.combinations_with_replacement(WESTERN, 2):
        data = "code;full_name\r\n1;{}\r\n2;{}\r\n".format(*names).encode("cp1252")
        assert read(data) == {2: ("1", names[0]), 3: ("2", names[1])}


@pytest.mark.parametrize(
    ("data", "said"),
    [
        ("", "It is empty"),
        ("code,full_name\n1,a\nTotal,", "Row 3 looks like a total"),
        ("code,full_name\n(kg),\n1.5,a", "Row 2 looks like units"),
        (CLEAN.encode("mac_roman"), "It may be mac_roman"),
        ("code,full_name\n\n", "no rows under it"),
        ("code,nom\n1,a", "no column full_name. Row 1 has “code”, “nom”"),
        ("code,full_name,Code\n1,a,2", "Columns 1 and 3 are both named code"),
        ("code,full_name,desk\n1,a,2", "also set for all rows"),
        ("code,full_name\n1,a\n2,Smith, Jo", "Row 3 has 3 cells, and the header 2"),
        ("code,full_name,city\n1,a,b\n2,Smith, Jo,", "Row 3 has 4 cells"),
        ("code,full_name\n1,a\nTotal: 1", "Row 3 has 1 cell,"),
        ('code,full_name\n1,a\n2,"open\n3,c', "Row 3 has a quote that is not closed"),
        ("code,full_name,x;code;full_name\n1,2,3;4;5", "commas or semicolons"),
        ("code,full_name\n2,a\0", "In row 2, full_name holds a NUL"),
        ("code,full_name\n1,éèü\n2,".encode() + b"\xe9", "not in line 3"),
        ("code,full_name\n" + "1,a\n" * (MOST_ROWS + 1), "over 10,000 rows"),
        (b"\xd0\xcf\x11\xe0", "old .xls"),
        (b"PK\x03\x04 cut", "It is damaged"),
        (workbook(["code", "full_name"], ["=1+1", "a"]), "In row 2, code is a formula whose result is not"),
        (workbook(["code", "full_name"], [1, "a"], [2], merged=["B2:B3"]), "In row 3, full_name is part of"),
        (workbook(["code", "full_name"], ["May"], [1, "a"], merged=["A2:B2"]), "the merged cells A2:B2"),
        (workbook(["code", "full_name"], [1, "#N/A"]), "In row 2, full_name shows the error #N/A"),
        (workbook(["code", "full_name"], [1.5, "a"], formats={"A2": "# ?/?"}), "has the format # ?/?"),
    ],
)
def test_a_file_that_could_be_misread_is_refused_with_the_cause(data, said):
    with pytest.raises(BadFile, match=re.escape(said)):
        read(data)


def test_of_several_sheets_that_would_do_one_must_be_named():
    data = workbook(["code", "full_name"], [1, "a"], June=[["code", "full_name"], [2, "b"]])

    assert read(data, sheet="june") == {2: ("2", "b")}
    with pytest.raises(BadFile, match="“Sheet”, “June” all have"):
        read(data)


def test_a_formula_gives_its_stored_result_and_a_swollen_workbook_is_not_unpacked():
    data = workbook(["code", "full_name"], ["=3+4", '=""'], formats={"A2": "000"})

    def computed(xml):
        xml = re.sub(rb"(3\+4</f>)<v ?/>", rb"\1<v>7</v>", xml.replace(b"<v></v>", b"<v/>"))
        return xml.replace(b'r="B2"', b'r="B2" t="str"')

    assert read(rewritten(data, computed)) == {2: ("007", "")}
    with pytest.raises(BadFile, match="Unpacked, it is over 48 MiB"):
        read(rewritten(data, lambda xml: xml + b" " * 2**26))


EVENING = datetime(2030, 3, 4, 17, 5, 9)  # noqa: DTZ001
SHOWN = [
    (7, "000", "007"),
    (12, "General", "12"),
    (0.1 + 0.2, "General", "0.3"),
    (4915112345678, "General", "4915112345678"),
    (1.005, "0.00", "1.01"),
    (-0.001, "0.00", "0.00"),
    (0.5, "#.0#", ".5"),
    (0.125, "0.0%", "12.5%"),
    (-1234567.5, "#,##0.00", "-1,234,567.50"),
    (-5, "#,##0_);[Red](#,##0)", "(5)"),
    (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
    (12.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$12.50"),
    (1234567, '0.0,," m"', "1.2 m"),
    (12345, "0.00E+00", "1.23E+04"),
    (12345678, "000-00-0000", "012-34-5678"),
    (2125550100, "[<=9999999]###-####;(###) ###-####", "(212) 555-0100"),
    (42, '"INV-"0000', "INV-0042"),
    (42, "@", "42"),
    (True, "General", "TRUE"),
    (date(2030, 3, 4), "dd.mm.yyyy", "04.03.2030"),
    (date(2030, 3, 4), "mm-dd-yy", "2030-03-04"),
    (EVENING, "ddd d mmm yy h:mm AM/PM", "Mon 4 Mar 30 5:05 PM"),
    (EVENING, "yyyy\\-mm\\-dd hh:mm:ss;@", "2030-03-04 17:05:09"),
    (time(9, 30), "hh:mm", "09:30"),
    (timedelta(hours=26, minutes=5), "[h]:mm", "26:05"),
]


def test_a_cell_reads_as_it_was_shown():
    formats = {f"A{number}": pattern for number, (_, pattern, _) in enumerate(SHOWN, start=2)}
    data = workbook(["code"], *([value] for value, _, _ in SHOWN), formats=formats)

    assert [value for (value,) in read(data, Columns(["code"])).values()] == [text for *_, text in SHOWN]


@pytest.mark.parametrize("write", [as_csv, as_xlsx])
def test_a_ledger_holds_no_formula_and_reads_back_as_it_was(write):
    values = ["007", "=1+1", "+49 30", "-5", "@x", "'=a", "\t=b", "a\nb", "#N/A", "\x07_x0041_", "東京"]
    rows = [RowView(n, {"code": value}, "done", outputs={"ref": value}) for n, value in enumerate(values)]

    data = write(["code"], rows)

    assert [value for (value,) in read(data, Columns(["code"])).values()] == values
    if write is as_csv:
        cells = [cell for line in csv.reader(io.StringIO(data.decode())) for cell in line]
        assert [cell for cell in cells if cell.startswith(tuple("=+-@\t"))] == ["-5", "-5"]
    else:
        sheet = openpyxl.load_workbook(io.BytesIO(data)).active
        assert {cell.data_type for line in sheet for cell in line if cell.value} == {"s"}
