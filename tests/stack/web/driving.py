"""Finding and working the computer's panels."""

from playwright.sync_api import expect

from tests.local.processes import eventually

_COLOURS = """(canvas) => new Set(
    new Uint32Array(canvas.getContext("2d").getImageData(0, 0, 400, 100).data.buffer)).size"""


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def until_pictured(page):
    screen = page.get_by_role("img", name="Live desktop")
    eventually(lambda: screen.evaluate(_COLOURS) > 2)


def drive(page, has_arrived):
    """Returns the desktop once its terminal window runs what is typed, here `touch arrived`."""
    screen = page.get_by_role("application", name="Live desktop")
    expect(screen).to_be_focused()
    eventually(lambda: screen.evaluate(_COLOURS) > 2)
    eventually(lambda: page.keyboard.type("\ntouch arrived\n") or has_arrived())
    return screen


def terminal_lines(page):
    rows = region(page, "Terminal").locator(".xterm-rows > div").all_text_contents()
    return [line for row in rows if (line := row.replace("\xa0", " ").rstrip())]
