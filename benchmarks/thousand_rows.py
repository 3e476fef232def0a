"""1,000 rows in many scripts on four desktops, through 50 kills, by the application's own count.

`python -m benchmarks.thousand_rows ROWS KILLS SEED` runs another size.
"""

import csv
import json
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from deskhand.cli.local.services import ROLES
from tests.local.processes import eventually, family
from tests.stack.harness import running_stack
from tests.support.ledger_app import FIELDS, LedgerApp
from tests.support.ledger_clerk import TAUGHT, teach
from tests.support.standin import Reply, tool

WORDS = (
    *("Müller & Söhne", "Ærø Skibsværft", "Łódź Żółć", 'O\'Neill "Bros"', "Ελληνικά Είδη", "Привет Торг"),
    *(
        "東京商事",
        "北京贸易",
        "서울 상사",
        "شركة النور",
        "חברת אור",
        "भारत व्यापार",
        "บริษัท สยาม",
        "Công ty Việt",
    ),
    *(
        "Café 🙂☕",
        "=1+1",
        "007",
        "$(true) `x`; a|b",
        "<b>bold</b>",
        "{{secret:SITE_PW}}",
        "a,b;c\\d",
        "-rf %s",
    ),
)
PASSWORD = "only for this benchmark"
_UPSETS = """
    SELECT data ->> 'then', left(regexp_replace(data ->> 'reason', '“.*”', '…'), 170), count(*) FROM events
    WHERE type = 'play_stumbled' GROUP BY 1, 2 ORDER BY 1, 3 DESC
"""
_TARGETS = {
    **{role: f"serve {role}" for role in ROLES},
    "postgres": "/postgres ",
    "nats": "nats-server",
    "browser": "--remote-debugging",
    "page": "--type=renderer",
    "display": "Xtigervnc",
    "hands": "desktopd.hands",
}


def rows_of(count, seed=1):
    rng = random.Random(seed)
    return [
        {
            "name": f"{rng.choice(WORDS)} {number}",
            "email": f"row{number}@rows.test",
            "code": f"{number:05}",
            "city": rng.choice(WORDS),
            "note": " ".join(rng.sample(WORDS, 2)),
        }
        for number in range(1, count + 1)
    ]


def write_rows(folder, rows):
    with (path := folder / "rows.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([FIELDS, *(row.values() for row in rows)])
    return str(path)


def kinds_to_kill(rng):
    """Each has its turn before any has another: chance alone can spare one for a whole run."""
    while True:
        yield from rng.sample(list(_TARGETS), len(_TARGETS))


def kill_one(stack, kind, rng):
    """Only ever a descendant of this run's own supervisor."""
    found = []

    def find():
        found.extend(
            each for each in family(stack.site.record.pid)[1:] if _TARGETS[kind] in each.command_line
        )
        return found

    eventually(find)
    (found[0] if kind in ("postgres", "nats") else rng.choice(found)).send()


def run(folder, count=1000, kills=50, seed=1):
    rng, rows, killed = random.Random(seed), rows_of(count, seed), Counter()
    settings = {"DESKHAND_DESKTOPS": "4", "DESKHAND_EXECUTORS": "2"}
    with (
        LedgerApp(PASSWORD) as app,
        running_stack(folder, DESKHAND_SANDBOX_ALLOW=app.address, **settings) as stack,
    ):
        stack.http.put("/secrets/SITE_PW", json={"value": PASSWORD}).raise_for_status()
        teach(stack, app, "customer", verify=app.verify, key="code")
        calls, began = len(stack.model.received), time.monotonic()
        path = write_rows(folder, rows)
        stack.script(executor=Reply(tool("ask_user_to_take_over", reason="No repair should be needed.")))
        started = stack.site.run("routine", "run", "customer", "--rows", path, "--detach", "--json")
        batch = json.loads(started.stdout)["id"]
        moments = sorted(rng.sample(range(2, int(count * 0.95)), kills))
        for entered, kind in zip(moments, kinds_to_kill(rng), strict=False):
            eventually(lambda entered=entered: len(app.entries) >= entered, 600)
            time.sleep(rng.random())  # Or each kill would come at the same point of a row.
            kill_one(stack, kind, rng)
            killed[kind] += 1
            print(f"  {len(app.entries)} entered, {killed.total()} kills", end="\r", flush=True)
        eventually(lambda: stack.site.ready)
        stack.site.run("batches", "wait", batch)
        seconds, ledger = time.monotonic() - began, list(stack.client.batches.rows(batch))
        calls = len(stack.model.received) - calls
        upsets = stack.sql(_UPSETS)
    print(f"  {count} rows in {seconds:.0f} s. Killed: {dict(killed.most_common())}")
    for then, reason, times in upsets:
        print(f"    {times} times, {then}: {reason}")
    _judge(rows, ledger, [each for each in app.entries if each != TAUGHT] + app.wrong, calls)


def _judge(rows, ledger, entries, calls):
    stored = Counter(json.dumps(each) for each in entries)
    is_there = [json.dumps(row) in stored for row in rows]
    states = Counter(each.state for each in ledger)
    paired = list(zip(ledger, is_there, strict=True))
    faults = {
        "duplicates": stored.total() - len(stored),
        "wrong values": len(stored) - sum(is_there),
        "called done, and not there": sum(each.state == "done" and not there for each, there in paired),
        "called unsent, and there": sum(each.state == "failed" and there for each, there in paired),
        "neither done nor flagged": len(rows)
        - sum(states[s] for s in ("done", "failed", "refused", "doubtful")),
        "model calls": calls,
    }
    print(f"  The ledger: {dict(states)}. The application has {sum(is_there)}.")
    for each, there in paired:
        if each.state != "done":
            print(
                f"    row {each.number}, {each.state}, {'there' if there else 'not there'}: {each.reason}"[
                    :300
                ]
            )
    for what, number in faults.items():
        print(f"  {what:34}{number:8}  target 0: {'MISSED' if number else 'met'}")
    assert not any(faults.values())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        run(Path(temporary), *map(int, sys.argv[1:]))
