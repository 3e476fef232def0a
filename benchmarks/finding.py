"""Finding a routine's target by its name and by its picture, and playing a five-field form.

The baselines are what a model has to be given for the same: the page's list of controls, and a screenshot.
"""

import asyncio
import time
from statistics import median

from benchmarks.report import report
from deskhand.desktopd.devtools.frame import Frame
from deskhand.desktopd.play.names import find_one
from deskhand.events import actions
from deskhand.events.desk import Look
from deskhand.events.script import Target
from deskhand.runtime.pictures import crop_target
from deskhand.runtime.process import new_event_loop
from tests.desktopd.playing import ROW, ledger_steps, must_play
from tests.desktopd.seat import Seat, machine_on
from tests.desktopd.site import serving
from tests.support.ledger_app import LedgerApp

ROUNDS, TARGET_MS = 15, 30
WORDS = "Save your work often, and leave the rest of the sentence to fill the line with lettering. " * 2
PAGE = "<!doctype html><button style='position:fixed;left:600px;top:300px'>Send order</button>" + "".join(
    f"<div>{WORDS}<a href=/{n}>Order {n}</a> <button>Edit</button></div>" for n in range(100)
)


async def timed(work, rounds=ROUNDS):
    times = []
    for _ in range(rounds):
        began = time.perf_counter()
        answer = await work()
        times.append(1000 * (time.perf_counter() - began))
    return median(times), answer


async def finding(seat, rig):
    page = await Frame.of(rig.chromium.tabs[0], 10)
    took, found = await timed(lambda: find_one(page, Target("button", "Send order")))
    baseline, listed = await timed(lambda: seat.do(actions.BrowserControls()))
    assert found.control.name in listed.text
    report("by name, among 201 controls", took, baseline, "ms", f"{TARGET_MS} ms", took <= TARGET_MS)

    point = tuple(map(int, listed.text.split('"Send order" at (')[1].split(")")[0].split(",")))
    png, at = crop_target((await seat.send(Look(seat.name))).png, point)
    took, matches = await timed(lambda: rig.hands.call("find", {"png": png, "at": at}, list[dict]))
    baseline, _ = await timed(lambda: rig.hands.call("snapshot", {}, bytes))
    assert [tuple(each["point"]) for each in matches] == [point]
    report("by picture, on a screen of text", took, baseline, "ms", f"{TARGET_MS} ms", took <= TARGET_MS)


async def form(seat, app):
    async def as_a_model_would():
        await seat.do(actions.BrowserOpen(app.url))
        await seat.do(actions.Key("Tab"))
        for number, value in enumerate(ROW.values(), 1):
            await seat.do(actions.Type(value + ("\t" if number < len(ROW) else "\n")))

    took, _ = await timed(lambda: must_play(seat, *ledger_steps(app.url), values=ROW), 5)
    baseline, _ = await timed(as_a_model_would, 5)
    assert app.entries == [ROW] * 10
    report("a form's steps, against settling", took, baseline, "ms")


async def measure(folder):
    with serving() as site, LedgerApp() as app:
        async with machine_on(folder, sandbox_allow=f"{site.address},{app.address}") as machine:
            seat = await Seat(machine.handle, folder).open()
            await seat.do(actions.BrowserOpen(site.page(PAGE)))
            await finding(seat, machine.computer(seat.name).running_desktop._screen.rig)
            await form(seat, app)


def run(folder):
    with asyncio.Runner(loop_factory=new_event_loop) as runner:
        runner.run(measure(folder))
