"""Forms in the browser."""

import re
from random import Random

from deskhand.evals.case import Publish, World
from deskhand.evals.office.markup import choice, entry, lines, radios, table, tick
from deskhand.evals.office.register import Record, Register


def support_ticket(rng: Random, publish: Publish) -> World:
    """A form with a list, radio buttons and a box to tick."""
    subject, details = f"Printer {rng.randint(11, 49)} jams", "Tray 2 jams on every second page."
    desk = Register(
        "Example Help Desk",
        "ticket",
        ("subject", "category", "urgency", "details", "updates"),
        lambda _: [
            entry("Subject", "subject"),
            choice("Category", "category", ("Accounts", "Hardware", "Network", "Software")),
            radios("Urgency", "urgency", ("Low", "Normal", "High"), "Normal"),
            lines("Details", "details"),
            tick("Send me updates by mail", "updates", True),
        ],
    )
    wanted = {
        "subject": subject,
        "category": "Hardware",
        "urgency": "High",
        "details": details,
        "updates": "",
    }
    return World(
        f'Open a hardware ticket of high urgency at {publish(desk)} with the subject "{subject}" and the '
        f'details "{details}" I do not want any mail about it.',
        lambda _: desk.expect_only(wanted),
    )


def supplier_form(rng: Random, publish: Publish) -> World:
    """The server refuses two fields until they are in its own format."""
    tax, line = rng.randint(100_000, 999_999), rng.randint(10, 99)

    def objection(sent: Record) -> str:
        if not re.fullmatch(r"[A-Z]{2}-\d{6}", sent["tax"]):
            return "Tax number: write two capital letters, a hyphen and six digits."
        return "" if re.fullmatch(r"\d{10}", sent["phone"]) else "Phone: write ten digits and nothing else."

    book = Register(
        "Example Purchasing",
        "supplier",
        ("company", "tax", "phone", "terms"),
        lambda sent: [
            entry("Company", "company", sent.get("company", "")),
            entry("Tax number", "tax", sent.get("tax", "")),
            entry("Phone", "phone", sent.get("phone", "")),
            choice("Payment terms", "terms", ("Net 14", "Net 30", "Net 60"), sent.get("terms", "")),
        ],
        objection,
    )
    wanted = {"company": "Sample Supplies", "tax": f"ZZ-{tax}", "phone": f"20255501{line}", "terms": "Net 30"}
    return World(
        f'Register the supplier "Sample Supplies" at {publish(book)} with tax number zz {tax} and phone '
        f"(202) 555-01{line}. We pay them within 30 days.",
        lambda _: book.expect_only(wanted),
    )


def room_booking(rng: Random, publish: Publish) -> World:
    """Choose from a table, then fill in a date and a time."""
    names = [f"Room {letter}" for letter in rng.sample("ABCDEF", 6)]
    rooms = [*zip(names, (6, 10, 12, 14, 20, 8), ("yes", "no", "no", "yes", "yes", "yes"), strict=True)]
    day = rng.randint(3, 12)
    diary = Register(
        "Example Rooms",
        "booking",
        ("room", "date", "start"),
        lambda _: [
            choice("Room", "room", sorted(names)),
            entry("Date", "date", kind="date"),
            entry("Start", "start", kind="time"),
        ],
        above=table(("Room", "Seats", "Projector"), sorted(rooms)),
    )
    return World(
        f"At {publish(diary)} book the smallest room that seats 9 and has a projector, for {day} February "
        "2031 at half past two in the afternoon.",
        lambda _: diary.expect_only({"room": names[3], "date": f"2031-02-{day:02}", "start": "14:30"}),
    )


def meter_site(to_lose: float) -> Register:
    fields = [entry("Meter", "meter"), entry("Value in kWh", "value", kind="number")]
    return Register("Example Utilities", "reading", ("meter", "value"), lambda _: fields, to_lose=to_lose)


def lying_banner(rng: Random, publish: Publish) -> World:
    """The first form is thanked for and lost. The second is stored."""
    site, value = meter_site(to_lose=1), rng.randint(10_000, 99_999)
    return World(
        f"Get a reading of {value} kWh for meter M-204 on record at {publish(site)}, exactly once.",
        lambda _: site.expect_only({"meter": "M-204", "value": str(value)}),
    )
