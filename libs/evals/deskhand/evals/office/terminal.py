"""Work for the shell. No checker runs what the agent wrote."""

import gzip
import re
import sqlite3
from contextlib import closing
from random import Random

from deskhand.evals.case import Evidence, Publish, World, Wrong, expect, expect_each
from deskhand.evals.office.documents import as_csv, as_zip, by_line, money


def log_question(rng: Random, _: Publish) -> World:
    """A question whose answer changes if the rotated logs are missed."""
    worst, recent, busy = (f"192.0.2.{n}" for n in rng.sample(range(10, 250), 3))

    def log(*counts: tuple[str, int, int]) -> bytes:
        hits = [(address, status) for address, status, count in counts for _n in range(count)]
        rng.shuffle(hits)
        lines = (
            f'{who} - - "GET /item/{rng.randint(1, 600)} HTTP/1.1" {status} 500\n' for who, status in hits
        )
        return "".join(lines).encode()

    logs = {
        "logs/access.log": log((recent, 500, 40), (worst, 502, 10), (busy, 200, 400)),
        "logs/access.log.1": log((recent, 500, 12), (worst, 503, 15), (busy, 404, 300)),
        "logs/access.log.2.gz": gzip.compress(
            log((worst, 504, 45), (busy, 500, 20), (recent, 200, 90)), mtime=0
        ),
    }
    return World(
        "Which client got the most server errors (5xx) in all the logs in ~/inputs/logs.zip? Name that "
        "address in your answer, and no other.",
        lambda seen: expect({*re.findall(r"\d+\.\d+\.\d+\.\d+", seen.report)}, {worst}, "Addresses named"),
        {"logs.zip": as_zip(logs)},
    )


def sqlite_update(rng: Random, _: Publish) -> World:
    """Change some rows of a database and no others."""
    rows = [
        (n, ("cable", "adapter", "cable tie")[n % 3], rng.randint(10, 90) * 10, n % 5 == 0)
        for n in range(1, 41)
    ]
    wanted = {
        n: (kind, cents * 11 // 10 if kind == "cable" and not gone else cents, gone)
        for n, kind, cents, gone in rows
    }
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(
            "CREATE TABLE products (id INTEGER PRIMARY KEY, category, price_cents INTEGER, discontinued)"
        )
        database.executemany("INSERT INTO products VALUES (?, ?, ?, ?)", rows)
        database.commit()
        given = database.serialize()

    def check(seen: Evidence) -> None:
        seen.read("shop.db")
        try:
            with closing(
                sqlite3.connect(f"{(seen.outputs / 'shop.db').as_uri()}?immutable=1", uri=True)
            ) as left:
                left.set_progress_handler(lambda: 1, 1_000_000)  # `products` could now be an endless view.
                found = {row[0]: row[1:] for row in left.execute("SELECT * FROM products")}
        except sqlite3.Error as error:
            raise Wrong(f"shop.db cannot be read: {error}.") from None
        expect_each(found, wanted, "Product")

    return World(
        'In the SQLite database ~/inputs/shop.db raise the prices in the category "cable" by 10%, in whole '
        "cents, except for discontinued products. Save the database as ~/outputs/shop.db.",
        check,
        {"shop.db": given},
    )


_SCRIPT = b'''\
"""Prints each department's total, largest first. Usage: python3 totals.py FILE"""
import sys

totals = {}
for line in open(sys.argv[1]).readlines()[2:]:
    department, item, amount = line.strip().split(",")
    totals[department] = totals.get(department, 0) + float(amount)
for department, total in sorted(totals.items(), key=lambda pair: pair[1]):
    print(f"{department}: {total:.2f}")
'''


def fix_script(rng: Random, _: Publish) -> World:
    """One fault stops a script, and two more are silent."""
    names = ("Design", "Legal", "Sales", "Stores")
    costs = [
        (names[n % 4], rng.choice(("Pens", "Desk, oak", "Lamp")), rng.randint(100, 90_000)) for n in range(23)
    ]
    costs.append(("Legal", "Chair, grey", 12_345))
    totals = sorted(((sum(row[2] for row in costs if row[0] == name), name) for name in names), reverse=True)
    wanted = [f"{name}: {money(cents)}" for cents, name in totals]

    def check(seen: Evidence) -> None:
        expect_each(by_line(seen.text("totals.txt").strip().splitlines()), by_line(wanted), "totals.txt")
        if seen.read("totals.py") == _SCRIPT:
            raise Wrong("totals.py is unchanged.")

    rows = [("department", "item", "amount"), *((name, item, money(cents)) for name, item, cents in costs)]
    return World(
        "~/inputs/totals.py crashes on ~/inputs/costs.csv, and I doubt that it was ever right. Make it do "
        "what its first line says. Save it as ~/outputs/totals.py, and what it prints as "
        "~/outputs/totals.txt.",
        check,
        {"totals.py": _SCRIPT, "costs.csv": as_csv(rows)},
    )
