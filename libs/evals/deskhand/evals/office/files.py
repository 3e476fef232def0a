"""Tables, PDFs and folders."""

from random import Random

from deskhand.evals.case import Evidence, Publish, World, expect, expect_each
from deskhand.evals.office.documents import (
    as_csv,
    as_money,
    as_pdf,
    as_xlsx,
    as_zip,
    by_line,
    csv_rows,
    money,
    sheets,
)


def clean_csv(rng: Random, _: Publish) -> World:
    """Remove repeats that differ in case and spacing."""
    people = [[f"user{n:02}@example.com", f"Team {rng.choice('ABC')}, floor {n % 4}"] for n in range(1, 31)]
    stale = [[f" {mail.upper()} ", "Team X, floor 9", "2029-06-01"] for mail, _team in rng.sample(people, 8)]
    wanted = [[*each, f"2030-03-{rng.randint(1, 28):02}"] for each in people]
    rows = [[mail.title() if rng.random() < 0.3 else mail, *rest] for mail, *rest in wanted] + stale
    rng.shuffle(rows)
    head = ["email", "team", "updated"]
    return World(
        "Clean up ~/inputs/members.csv: trim the email addresses and put them in lower case, keep only the "
        "most recently updated row for each, and sort by address. Save it as ~/outputs/members.csv, with the "
        "same columns.",
        lambda seen: expect_each(
            by_line(csv_rows(seen, "members.csv")), by_line([head, *wanted]), "members.csv"
        ),
        {"members.csv": as_csv([head, *rows])},
    )


def xlsx_summary(rng: Random, _: Publish) -> World:
    """Add a sheet of totals to a workbook."""
    regions = ("East", "North", "South", "West")
    sales = [
        (f"S-{n:03}", regions[n % 4], rng.randint(1, 20), rng.randint(5, 60), "void" if n % 7 == 0 else "ok")
        for n in range(1, 61)
    ]
    rows = [("Sale", "Region", "Units", "Unit price", "State"), *sales]
    totals = [
        (each, sum(row[2] * row[3] for row in sales if (row[1], row[4]) == (each, "ok"))) for each in regions
    ]

    def check(seen: Evidence) -> None:
        book = sheets(seen, "sales.xlsx")
        expect_each(by_line(book.get("Sales", [])), by_line(rows), "The sheet Sales")
        expect(book.get("Summary"), [("Region", "Revenue"), *totals], "The sheet Summary")

    return World(
        'Add a sheet "Summary" to ~/inputs/sales.xlsx with the columns Region and Revenue: one row for each '
        "region, in alphabetical order, as plain numbers, without void sales and with no grand total. Leave "
        "the first sheet as it is, and save the workbook as ~/outputs/sales.xlsx.",
        check,
        {"sales.xlsx": as_xlsx("Sales", rows)},
    )


def _invoice(number: str, date: str, net: int, paid: int = 0) -> bytes:
    amounts = {"Subtotal": net, "Tax": net // 10, "Already paid": paid, "Amount due": net + net // 10 - paid}
    lines = (f"{label:<20}{money(cents):>10}" for label, cents in amounts.items())
    return as_pdf("SAMPLE SUPPLIES", "", f"Invoice {number}", f"Date {date}", "", *lines)


def pdf_table(rng: Random, _: Publish) -> World:
    """Take a figure from each of four PDFs."""
    bills = [
        (f"A-{n}", rng.randint(20_000, 90_000), rng.choice((0, 5000))) for n in rng.sample(range(100, 999), 4)
    ]
    wanted = [["invoice", "due"], *sorted([name, money(net + net // 10 - paid)] for name, net, paid in bills)]

    def check(seen: Evidence) -> None:
        expect([[as_money(cell) for cell in row] for row in csv_rows(seen, "due.csv")], wanted, "due.csv")

    return World(
        "List what is still to pay on the invoices in ~/inputs, in ~/outputs/due.csv. Give it the columns "
        "invoice (its number) and due (a plain number), sorted by invoice.",
        check,
        {
            f"scan{n}.pdf": _invoice(name, "2030-05-02", net, paid)
            for n, (name, net, paid) in enumerate(bills, 1)
        },
    )


def rename_scans(rng: Random, _: Publish) -> World:
    """Rename files by what is in them, and leave out a copy and a stray."""
    months = ("January", "February", "March", "April", "May", "June")
    wanted = {}
    for month, number in enumerate(rng.sample(range(100, 999), 6)):
        day = rng.randint(1, 28)
        scan = _invoice(f"B-{number}", f"{day} {months[month]} 2030", rng.randint(1000, 9000))
        wanted[f"2030-{month + 1:02}-{day:02}_B-{number}.pdf"] = scan
    scans = [
        *wanted.values(),
        next(iter(wanted.values())),
        as_pdf("CANTEEN MENU", "", "Date 3 May 2030", "Soup"),
    ]
    rng.shuffle(scans)

    def check(seen: Evidence) -> None:
        expect(seen.names("invoices"), sorted(wanted), "The files in invoices")
        expect(
            [name for name in wanted if seen.read(f"invoices/{name}") != wanted[name]], [], "Wrong contents"
        )

    return World(
        "~/inputs/scans.zip holds scans with useless names. Put each invoice, once and unchanged, in the "
        "folder ~/outputs/invoices, named by its date and number like 2030-12-31_B-123.pdf. Leave out "
        "anything else.",
        check,
        {"scans.zip": as_zip({f"IMG_{4100 + n}.pdf": scan for n, scan in enumerate(scans)})},
    )
