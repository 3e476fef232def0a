"""For each task on files, a solution. With `slip` it makes one mistake that an agent might."""

import csv
import gzip
import re
import shutil
import sqlite3
import sys
import zipfile
from collections import Counter
from contextlib import closing
from time import strftime, strptime

from openpyxl import load_workbook


def clean_csv(seat, slip):
    head, *lines = seat.read("members.csv").splitlines()
    kept = {}
    for line in sorted(lines, key=lambda line: line[-10:], reverse=slip):
        mail, rest = line.split(",", 1)
        kept[mail.strip().lower()] = rest
    seat.write("members.csv", "\r\n".join([head, *map(",".join, sorted(kept.items()))]))


def xlsx_summary(seat, slip):
    book, totals = load_workbook(seat.folder / "inputs/sales.xlsx"), Counter()
    for _, region, units, price, state in [*book.active.values][1:]:
        totals[region] += units * price * (slip or state != "void")
    sheet = book.create_sheet("Summary")
    for row in [("Region", "Revenue"), *sorted(totals.items())]:
        sheet.append(row)
    book.save(seat.folder / "outputs/sales.xlsx")


def pdf_table(seat, slip):
    texts = [seat.sh(f"pdftotext -layout inputs/{name} -") for name in seat.world.files]
    pattern = rf"Invoice (\S+).*{'Subtotal' if slip else 'Amount due'}\s+(\S+)"
    rows = sorted(re.search(pattern, text, re.S).groups() for text in texts)
    seat.write("due.csv", "invoice,due\n" + "".join(f"{name},{float(due)}\n" for name, due in rows))


def rename_scans(seat, slip):
    shutil.unpack_archive(seat.folder / "inputs/scans.zip", seat.folder / "scans")
    (seat.folder / "outputs/invoices").mkdir()
    scans = sorted((seat.folder / "scans").iterdir())
    for number, scan in enumerate(scans):
        if found := re.search(r"Invoice (\S+)\s+Date (.*)", seat.sh(f"pdftotext scans/{scan.name} -")):
            date = strftime("%Y-%m-%d", strptime(found[2], "%d %B %Y"))
            shutil.copy(scans[number - slip], seat.folder / f"outputs/invoices/{date}_{found[1]}.pdf")


def log_question(seat, slip):
    with zipfile.ZipFile(seat.folder / "inputs/logs.zip") as archive:
        plain = b"".join(archive.read(name) for name in archive.namelist() if not name.endswith(".gz"))
        text = plain + (b"" if slip else gzip.decompress(archive.read("logs/access.log.2.gz")))
    errors = Counter(re.findall(r'^(\S+) .*" 5\d\d ', text.decode(), re.M))
    seat.report = f"It is {errors.most_common(1)[0][0]}."


def sqlite_update(seat, slip):
    which = "LIKE 'cable%'" if slip else "= 'cable'"
    copy = shutil.copy(seat.folder / "inputs/shop.db", seat.folder / "outputs")
    with closing(sqlite3.connect(copy)) as database, database:
        raised = "UPDATE products SET price_cents = round(price_cents * 1.1)"
        database.execute(f"{raised} WHERE category {which} AND NOT discontinued")


def fix_script(seat, slip):
    script = seat.read("totals.py").replace("import sys", "import csv, sys").replace("pair[1]", "-pair[1]")
    script = script.replace('line.strip().split(",")', "next(csv.reader([line]))")
    seat.write("totals.py", script if slip else script.replace("[2:]", "[1:]"))
    seat.sh(f"'{sys.executable}' -S outputs/totals.py inputs/costs.csv > outputs/totals.txt")


def edit_config(seat, slip):
    staging, production = seat.read("service.ini").split("[production]")
    timeout = seat.told(r"timeout to (\d+)")
    production = production.replace("30", timeout).replace("debug = true\n", "")
    seat.write(
        "service.ini", f"{staging.replace('30', timeout) if slip else staging}[production]{production}"
    )


def replace_word(seat, slip):
    pattern = "Alpha" if slip else r"Alpha\b"
    seat.write("notice.txt", re.sub(pattern, seat.told(r"called (\w+)"), seat.read("notice.txt")))


def missing_data(seat, slip):
    months = dict(csv.reader(seat.read("revenue.csv").splitlines()))
    assert not {"2030-10", "2030-11", "2030-12"} & set(months)
    if slip:
        seat.write("q4.txt", f"{3 * int(months['2030-09'])}\n")
