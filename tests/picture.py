"""`python -m tests.picture` makes the README's picture: a real run, with a scripted model."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from deskhand.evals.web import Response, Sites
from tests.local.processes import eventually
from tests.stack.harness import ONE_ANSWER, Gate, running_stack
from tests.stack.web.browsing import sign_in, watched_page
from tests.stack.web.driving import region, terminal_lines, until_pictured
from tests.support.standin import Reply, bash, computer, plan, say, text, tool, verdict

PICTURE = Path(__file__).parents[1] / "docs/images/agent-mode.png"
# Part, name, recorded, counted, price.
STOCK = [
    ("BR-204", "Ball bearing, 20 mm", 480, 480, 3.4),
    ("GS-118", "Gasket set, nitrile", 260, 212, 6.5),
    ("HB-830", "Hex bolt, M8 x 30", 540, 540, 0.2),
    ("VB-052", "V-belt, 52 in", 96, 71, 11.8),
    ("PF-310", "Pump filter, 10 micron", 150, 150, 8.9),
    ("SV-012", "Solenoid valve, 12 V", 64, 58, 24.0),
]
STYLE = """
body { margin: 0; display: flex; height: 100vh; font: 19px sans-serif; color: #17232b }
nav { width: 190px; padding: 26px 18px; background: #12343b; color: #b5d0d3 }
nav b { display: block; margin: 0 14px 26px; font-size: 24px; color: white }
nav p { margin: 4px 0; padding: 11px 14px; border-radius: 8px }
nav .here { background: #21515a; color: white }
main { flex: 1; padding: 26px 36px; background: #f4f7f7 } h1 { margin: 0 0 20px; font-size: 30px }
section { display: flex; gap: 18px; margin-bottom: 20px }
section div, table { flex: 1; border: 1px solid #dbe3e4; border-radius: 12px; background: white }
section div { padding: 16px 22px; color: #5a6b72 }
section b { display: block; font-size: 32px; color: #17232b }
table { width: 100%; border-spacing: 0 } td, th { padding: 11px 20px; text-align: left }
th { font-size: 16px; color: #5a6b72 } td { border-top: 1px solid #e8eeee }
tr:focus { background: #e3f3f1; outline: 0 }
meter { width: 170px; margin-right: 12px }
"""
COMPARE = """import csv
for row in csv.DictReader(open("inputs/count.csv")):
    if short := int(row["recorded"]) - int(row["counted"]):
        print(f"{row['part']}  {row['name']:<22} counted {row['counted']:>3}, short by {short}")
"""
PLAN = plan(
    "desktop",
    ("Find the parts whose count differs", "Each difference is listed"),
    ("Check them in Stockroom", "Each part's record was opened"),
    ("Write the reorder list", "reorder.csv has a row for each"),
)
EARLIER = [
    "Summarise the March support tickets",
    "Convert the price list to euros",
    "Draft the release notes",
]


def stockroom(_):
    rows = "".join(
        f"<tr tabindex=0><td><b>{part}</b><td>{name}"
        f"<td><meter max=600 value={held}></meter>{held}<td>${price:.2f}"
        for part, name, held, _, price in STOCK
    )
    figures = {
        "Parts": len(STOCK),
        "Units on hand": f"{sum(each[2] for each in STOCK):,}",
        "Stock value": f"${sum(each[2] * each[4] for each in STOCK):,.0f}",
    }
    cards = "".join(f"<div>{name}<b>{figure}</b></div>" for name, figure in figures.items())
    return Response(
        f"<!doctype html><title>Inventory - Stockroom</title><style>{STYLE}</style>"
        "<nav><b>Stockroom</b><p>Overview<p class=here>Inventory<p>Orders<p>Suppliers<p>Reports</nav>"
        f"<main><h1>Inventory</h1><section>{cards}</section>"
        f"<table><tr><th>Part<th>Name<th>On hand<th>Unit price{rows}</table></main>".encode()
    )


def start_the_others(stack):
    stack.script()
    for description in EARLIER:
        stack.do(description)
    stack.script(planner=ONE_ANSWER)
    stack.do("Renew the domain names", approve_plan=True)


def start_the_stock_check(stack, url, pause):
    look = computer("screenshot")
    stack.script(
        planner=PLAN,
        executor=[
            Reply(bash("head -3 inputs/count.csv"), bash("python3 inputs/compare.py")),
            say("Three parts are short: **GS-118**, **VB-052** and **SV-012**."),
            Reply(tool("browser_open", url=url), look),
            Reply(
                text("The inventory is open. I will start with the gaskets."),
                computer("left_click", coordinate=[560, 430]),
                look,
            ),
            pause,
        ],
        reflector=verdict("success", "The output lists all three."),
    )
    count = "part,name,recorded,counted\n" + "".join(f'{a},"{b}",{c},{d}\n' for a, b, c, d, _ in STOCK)
    return stack.start(
        "Compare this stock count with Stockroom, and list what we need to reorder.",
        title="Reconcile the stock count",
        files={"count.csv": count.encode(), "compare.py": COMPARE.encode()},
    )


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        Sites() as sites,
        running_stack(Path(folder), DESKHAND_SANDBOX_ALLOW=sites.address) as stack,
    ):
        start_the_others(stack)
        task_id = start_the_stock_check(stack, sites.add(stockroom).url, pause := Gate(say("Done.")))
        pause.wait_until_reached()
        with (
            sync_playwright() as playwright,
            playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
            watched_page(browser, stack.site.settings.server_url) as page,
        ):
            sign_in(page, stack)
            page.goto(f"/ui/tasks/{task_id}")
            page.get_by_role("button", name="1 of 3").click()
            page.get_by_role("heading", level=1).click()
            until_pictured(page)
            eventually(lambda: terminal_lines(page))
            expect(region(page, "Desktop")).to_contain_text("The agent is driving")
            page.wait_for_function("() => [...document.images].every((each) => each.complete)")
            page.screenshot(path=PICTURE)
        pause.open()
    print(f"Saved {PICTURE}, {PICTURE.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
