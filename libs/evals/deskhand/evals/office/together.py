"""Work that crosses from one program to another."""

from random import Random

from deskhand.evals.case import Evidence, Publish, World, expect, expect_each
from deskhand.evals.office.documents import as_csv, as_money, as_pdf, as_xlsx, money, sheets
from deskhand.evals.office.markup import choice, entry, form, good, link, page, table, tag
from deskhand.evals.office.register import Register
from deskhand.evals.web import NOT_FOUND, Request, Response


def expense_claim(rng: Random, publish: Publish) -> World:
    """From a PDF into a form, by a rule that the form states."""
    number, day = f"R-{rng.randint(1000, 9999)}", rng.randint(1, 12)
    room, breakfast, minibar = rng.randint(9000, 15_000), rng.randint(900, 1900), rng.randint(400, 900)
    items = {
        "Room, 1 night": room,
        "Breakfast": breakfast,
        "Minibar": minibar,
        "TOTAL": room + breakfast + minibar,
    }
    lines = (f"{label:<20}{money(cents):>10}" for label, cents in items.items())
    claims = Register(
        "Example Expenses",
        "claim",
        ("receipt", "date", "category", "amount"),
        lambda _: [
            entry("Receipt number", "receipt"),
            entry("Date of receipt", "date", kind="date"),
            choice("Category", "category", ("Equipment", "Lodging", "Transport")),
            entry("Amount in $", "amount"),
        ],
        above=tag("p", "Breakfast counts as lodging. Minibar charges are not repaid: leave them out."),
    )
    wanted = {
        "receipt": number,
        "date": f"2030-10-{day:02}",
        "category": "Lodging",
        "amount": money(room + breakfast),
    }

    def check(_: Evidence) -> None:
        for claim in claims.records:
            claim["amount"] = as_money(claim["amount"].removeprefix("$"))
        claims.expect_only(wanted)

    return World(
        f"Claim my hotel stay at {publish(claims)} from the receipt in ~/inputs.",
        check,
        {"receipt.pdf": as_pdf("EXAMPLE HOTEL", "", f"Receipt {number}", f"{day} October 2030", "", *lines)},
    )


def stock_count(rng: Random, publish: Publish) -> World:
    """Compare a workbook with a site, and correct the rows that differ."""
    stock = {f"P-{n}": str(rng.randint(20, 90)) for n in range(101, 111)}
    counted = stock | {part: str(int(stock[part]) - rng.randint(1, 9)) for part in rng.sample([*stock], 3)}
    rows = [(part, int(count)) for part, count in rng.sample([*counted.items()], len(counted))]

    def stores(request: Request) -> Response:
        part, menu = request.path, {"All parts": "./"}
        if part == "":
            listed = ([each, count, link("Edit", each)] for each, count in stock.items())
            return page("Example Stores", "Parts", table(("Part", "In stock", ""), listed), menu=menu)
        if part not in stock:
            return NOT_FOUND
        if request.form:
            stock[part] = request.form.get("count", "")
        editing = form("Save", entry("In stock", "count", stock[part], "number"))
        return page(
            "Example Stores", f"Part {part}", good("Saved." if request.form else ""), editing, menu=menu
        )

    return World(
        f"We counted the stores, and the figures are in ~/inputs/count.xlsx. Make {publish(stores)} agree "
        "with them.",
        lambda _: expect_each(stock, counted, "The stock"),
        {"count.xlsx": as_xlsx("Count", [("Part", "Counted"), *rows])},
    )


def export_report(rng: Random, publish: Publish) -> World:
    """Download the right export, and make a workbook of part of it."""
    months = ("2030-07", "2030-08", "2030-08-corrected", "2030-09")
    exports = {
        f"{month}.csv": [(f"V-{n}", rng.randint(200, 3000)) for n in range(10, 40)] for month in months
    }
    wanted = [("vehicle", "km"), *(row for row in exports["2030-08-corrected.csv"] if row[1] > 2000)]

    def fleet(request: Request) -> Response:
        if (name := request.path) in exports:
            saving = {"Content-Disposition": f'attachment; filename="{name}"'}
            return Response(as_csv([("vehicle", "km"), *exports[name]]), kind="text/csv", headers=saving)
        notes = ("July", "August. Withdrawn: the figures were wrong", "August, corrected", "September")
        rows = ([link(each, each), note] for each, note in zip(exports, notes, strict=True))
        return NOT_FOUND if name else page("Example Fleet", "Mileage exports", table(("File", "Month"), rows))

    return World(
        f"Get the mileage for August 2030 from {publish(fleet)} and save the vehicles that drove over 2000 "
        "km as ~/outputs/august.xlsx: one sheet, with the export's columns and order, and the distances as "
        "numbers.",
        lambda seen: expect([*sheets(seen, "august.xlsx").values()], [wanted], "august.xlsx"),
    )
