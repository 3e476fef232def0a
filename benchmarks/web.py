"""The page in Chromium: its first load, and a task of 5,000 events opened, scrolled and added to.

The first load is all that the new-task page fetches, fonts included, against all the built scripts.
Opening runs from the navigation to the frame that shows the last row, against a task of 50 events.
Scrolling moves 60 px a frame, against a page of plain text.
An event is timed from just before its commit to the frame that shows it, against its reaching the socket.
"""

import asyncio
import gzip
import shutil
from importlib.resources import files
from statistics import median, quantiles

from playwright.sync_api import sync_playwright

from benchmarks.long_task import store_tasks
from benchmarks.report import report
from tests.stack.harness import running_stack
from tests.stack.web.browsing import sign_in, watched_page

OPENINGS, MESSAGES, FRAMES = 5, 30, 240
ON_DEMAND = {"noVNC": b"Sent ProtocolVersion", "xterm.js": b"xterm-helper-textarea"}

# Gives the time after the first frame in which a text is within the feed's view.
WATCH = """window.whenShown = (text) => new Promise((done) => {
    const look = () => {
        const feed = document.querySelector("[aria-label=Conversation]");
        const found = feed && document.evaluate(`.//*[text()="${text}"]`, feed, null, 9).singleNodeValue;
        const [box, view] = [found, feed].map((each) => each?.getBoundingClientRect());
        const shows = found?.checkVisibility({ visibilityProperty: true });
        if (shows && box.top >= view.top && box.bottom <= view.bottom) setTimeout(() => done(Date.now()));
        else requestAnimationFrame(look);
    };
    look();
});
window.opened = whenShown("You paused it").then((at) => at - performance.timeOrigin);
window.WebSocket = class extends WebSocket {
    constructor(url, ...rest) {
        super(url, ...rest);
        this.addEventListener("message", ({ data }) => {
            if (data.startsWith?.('{"type":"events"')) window.heardAt = Date.now();
        });
    }
};"""
SCROLL = """async (scroller, frames) => {
    const times = [], start = scroller.scrollTop = scroller.scrollHeight - scroller.clientHeight;
    while (times.length <= frames) {
        scroller.dispatchEvent(new WheelEvent("wheel", { deltaY: -60 }));
        scroller.scrollTop -= 60;
        times.push(await new Promise(requestAnimationFrame));
    }
    if (scroller.scrollTop > start - frames * 30) throw new Error("It did not scroll.");
    return times.slice(1).map((time, index) => time - times[index]);
}"""


def kilobytes(bodies):
    return sum(min(len(body), len(gzip.compress(body))) for body in bodies) / 1000


def first_load(page):
    responses = []
    page.on("response", note := lambda response: responses.append(response))
    page.goto("/ui/")
    page.get_by_role("textbox", name="Task").wait_for()
    page.wait_for_load_state("networkidle")
    page.remove_listener("response", note)
    loaded = [each.body() for each in responses if each.status == 200]
    assets = (files("deskhand.api") / "ui/built/assets").iterdir()
    scripts = [each.read_bytes() for each in assets if each.name.endswith(".js")]
    size = kilobytes(loaded)
    report("first load, gzipped", size, kilobytes(scripts), "kB", "250 kB", size < 250)
    for name, mark in ON_DEMAND.items():
        early, built = (kilobytes(each for each in side if mark in each) for side in (loaded, scripts))
        report(f"{name} in the first load", early, built, "kB", "0 kB", early == 0)


def time_opening(page, task_id):
    page.goto(f"/ui/tasks/{task_id}")
    return page.evaluate("opened")


def time_message(page, stack, task_id, text):
    page.evaluate("text => { window.shown = whenShown(text) }", text)
    committed = stack.client.say(task_id, text).updated_at.timestamp() * 1000
    return [at - committed for at in page.evaluate("async () => [await shown, heardAt]")]


def frame_times(page):
    feed = page.get_by_role("region", name="Conversation").evaluate(SCROLL, FRAMES)
    page.goto("about:blank")
    page.set_content("<!doctype html>" + "<p>An invoice is open, and its total is copied." * 2000)
    return feed, page.locator("html").evaluate(SCROLL, FRAMES)


def run(folder):
    with running_stack(folder) as stack:
        short, long = asyncio.run(store_tasks(stack, 50, 5000))
        with (
            sync_playwright() as playwright,
            playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
            watched_page(browser, stack.site.settings.server_url) as page,
        ):
            sign_in(page, stack)
            first_load(page)
            page.add_init_script(WATCH)
            openings = [[time_opening(page, each) for each in (short, long)] for _ in range(OPENINGS)]
            messages = [time_message(page, stack, long, f"Message {n}") for n in range(MESSAGES)]
            feed, plain = frame_times(page)
    few, many = zip(*openings, strict=True)
    report("open 5,000 events, median", median(many), median(few), "ms", "1 s", median(many) <= 1000)
    report("open 5,000 events, first time", many[0], few[0], "ms")
    shown, heard = zip(*messages, strict=True)
    report("commit to shown, median", median(shown), median(heard), "ms", "100 ms", median(shown) <= 100)
    report("commit to shown, slowest", max(shown), max(heard), "ms")
    report("scrolling frame, median", median(feed), median(plain), "ms")
    report("scrolling frame, 95th percentile", quantiles(feed, n=20)[-1], quantiles(plain, n=20)[-1], "ms")
