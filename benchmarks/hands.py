"""Clicks and typing in the browser, each with its screenshot, against xdotool and scrot.

The baseline does as Anthropic's reference tool does, on the same screen: xdotool, with 12 ms between
keys and 50 keys a call, then scrot. That tool also sleeps for 2 s, which is left out of the baseline.
"""

import asyncio
import hashlib
import shlex
import shutil
import string
import time
from statistics import median

from benchmarks.report import report
from deskhand.events import actions
from deskhand.events.desk import Look
from deskhand.runtime.process import new_event_loop
from tests.desktopd.seat import eventually, picture, seat_on
from tests.desktopd.site import serving

ROUNDS = 9
BUTTON, LAMP = (100, 500), (1200, 700)
# Each click gives the lamp a colour of its own, so a stale frame shows.
LAMP_PAGE = """<!doctype html><button style="position:fixed;inset:50% 80% 20% 0">Go</button>
<div id=lamp style="position:fixed;right:0;bottom:0;width:200px;height:200px"></div><script>
let clicks = 0;
onclick = () => setTimeout(() => lamp.style.background = `rgb(${++clicks}, 0, 0)`, location.search.slice(1));
</script>"""
FIELD_PAGE = """<!doctype html><textarea autofocus cols=80 rows=12 spellcheck=false
onkeydown="if (event.key == 'Escape') copy.textContent = value"></textarea><pre id=copy></pre>"""


async def ours(seat, action, seen=()):
    began = time.perf_counter()
    acted = await seat.act(action, seen=seen)
    sight = await seat.send(Look(seat.name))
    assert acted.outcome == "ok", acted.text
    return 1000 * (time.perf_counter() - began), sight.png


async def theirs(seat, *commands):
    began = time.perf_counter()
    await seat.bash("; ".join([*commands, "scrot -o -p shot.png"]))
    png = (seat.home / "shot.png").read_bytes()
    return 1000 * (time.perf_counter() - began), png


async def clicks(seat, site, delay_ms):
    await seat.do(actions.BrowserOpen(f"{site.page(LAMP_PAGE)}?{delay_ms}"))
    times, stale = ([], []), [0, 0]
    for number in range(2 * ROUNDS):
        side = number % 2
        seen = (hashlib.sha256((await seat.send(Look(seat.name))).png).hexdigest(),)
        if side:
            took, png = await theirs(seat, "xdotool mousemove {} {} click 1".format(*BUTTON))
        else:
            took, png = await ours(seat, actions.LeftClick(BUTTON), seen)
        times[side].append(took)
        stale[side] += picture(png).getpixel(LAMP) != (number + 1, 0, 0)
        await eventually(lambda: lamp(seat), (number + 1, 0, 0))
    met = stale[0] == 0 and (delay_ms > 0 or median(times[0]) <= 200)
    target = "no stale frame" if delay_ms else "200 ms"
    report(f"click, page reacts in {delay_ms} ms", *map(median, times), "ms", target, met)
    print(f"    stale frames of {ROUNDS}: {stale[0]}, baseline {stale[1]}")


async def lamp(seat):
    return (await seat.look()).getpixel(LAMP)


async def typing(seat, site, length, rounds):
    text = (f"{string.ascii_letters} {string.digits}, " * length)[:length]
    calls = [f"xdotool type --delay 12 -- {shlex.quote(text[at : at + 50])}" for at in range(0, length, 50)]
    times = []
    for _ in range(ROUNDS):
        await seat.do(actions.BrowserOpen(site.page(FIELD_PAGE)))
        times.append((await ours(seat, actions.Type(text)))[0])
        await seat.do(actions.Key("Escape"))
        assert (await seat.do(actions.BrowserText())).text.endswith(f"\n{text}".rstrip())
    baseline = []
    for _ in range(rounds):
        await seat.do(actions.BrowserOpen(site.page(FIELD_PAGE)))
        baseline.append((await theirs(seat, *calls))[0])
    return median(times), median(baseline)


async def measure(folder):
    with serving() as site:
        async with seat_on(folder, sandbox_allow=site.address) as seat:
            for delay_ms in (0, 150, 400):
                await clicks(seat, site, delay_ms)
            took, baseline = await typing(seat, site, 200, 5)
            report("typing 200 characters", took, baseline, "ms", "ratio 0.25", took <= baseline / 4)
            took, baseline = await typing(seat, site, 5000, 1)
            report("typing 5,000 characters", took, baseline, "ms", "500 ms", took <= 500)


def run(folder):
    if not (shutil.which("xdotool") and shutil.which("scrot")):
        print("  Skipped: the baseline is missing. Install it with `sudo apt-get install xdotool scrot`.")
        return
    with asyncio.Runner(loop_factory=new_event_loop) as runner:
        runner.run(measure(folder))
