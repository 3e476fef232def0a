"""Driving the page in Chromium, and looking at it."""

import os
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.page_client import new_code as sign_in_code

AXE = Path(__file__).parents[3] / "web/node_modules/axe-core/axe.min.js"
WIDE, NARROW = {"width": 1440, "height": 900}, {"width": 390, "height": 844}

_REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation", (event) =>
    console.error(`Policy violation: ${event.violatedDirective} ${event.blockedURI}`))"""
# Colours are judged and pictured once they have stopped changing.
_SETTLED = """async () => {
    await document.fonts.ready;
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    const ending = document.getAnimations().filter((each) => each.effect.getComputedTiming().endTime < 2000);
    await Promise.race([
        Promise.allSettled(ending.map((each) => each.finished)),
        new Promise((done) => setTimeout(done, 2000)),
    ]);
}"""


@contextmanager
def watched_page(browser, url):
    """A signed-out page. Any error in it, policy violation or request to another host fails the test."""
    faults = []

    def note_request(request):
        address = urlsplit(request.url)
        is_ours = address.netloc == urlsplit(url).netloc or (address.hostname or "").endswith(".localhost")
        if address.scheme in ("http", "https") and not is_ours:
            faults.append(f"A request to {request.url}")

    with browser.new_context(base_url=url, viewport=WIDE, locale="en-US") as context:
        context.set_default_timeout(30_000)
        context.add_init_script(_REPORT_VIOLATIONS)
        context.on("request", note_request)
        context.on("weberror", lambda error: faults.append(error.error.stack or error.error.message))
        context.on(
            "console", lambda line: line.text.startswith("Policy violation") and faults.append(line.text)
        )
        yield context.new_page()
    assert faults == []


def sign_in(page, stack):
    assert page.request.post("/ui/api/session", data={"code": sign_in_code(stack)}).status == 204


def assert_accessible(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(f"() => {{ {AXE.read_text()} }}")
    page.evaluate(_SETTLED)
    found = page.evaluate(
        "axe.run({ iframes: false, resultTypes: ['violations'] }).then((all) => all.violations)"
    )
    serious = [
        f"{rule['id']}: {node['html'][:200]}\n{node['failureSummary']}"
        for rule in found
        if rule["impact"] in ("serious", "critical")
        for node in rule["nodes"]
    ]
    assert not serious, "\n\n".join(serious)


def shoot(page, name):
    """With DESKHAND_TEST_SHOTS=DIR, saves NAME-THEME-WIDTH.png there for both themes and widths."""
    if not (folder := os.environ.get("DESKHAND_TEST_SHOTS")):
        return
    before = page.viewport_size
    for size in (WIDE, NARROW):
        page.set_viewport_size(size)
        for theme in ("dark", "light"):
            page.emulate_media(color_scheme=theme)
            page.evaluate(_SETTLED)
            page.screenshot(path=Path(folder, f"{name}-{theme}-{size['width']}.png"))
    page.set_viewport_size(before)
    page.evaluate(_SETTLED)


def look(page, name):
    assert_accessible(page)
    shoot(page, name)
