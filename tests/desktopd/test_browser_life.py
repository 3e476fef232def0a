"""A browser that is started, closed, crashed or hung."""

from deskhand.desktopd.devtools import tools
from deskhand.events import actions as a
from deskhand.events.desk import Look
from tests.desktopd.seat import Seat, eventually, machine_on, seat_on
from tests.desktopd.site import serving
from tests.desktopd.test_browser_tools import says, text

BROWSER = "$(readlink ~/.config/browser/SingletonLock | sed 's/.*-//')"


async def test_a_login_outlasts_the_desktop_and_the_old_tabs_do_not(tmp_path):
    with serving() as site:
        login = site.page(
            "<script>document.cookie = 'visit=1'; document.cookie = 'kept=2; max-age=999'</script>"
        )
        cookies = site.page("<script>document.write(document.cookie)</script>")
        async with machine_on(tmp_path, sandbox_allow=site.address) as machine:
            seat = await Seat(machine.handle, tmp_path).open()
            await seat.do(a.BrowserOpen(login))
            computer = machine.computer(seat.name)
            await computer.running_desktop.wind_down()
            assert "not running" in await text(seat)
            await computer.shut_down()
            site.requests.clear()

            await seat.bash(f"xdg-open {cookies}")

            assert await says(seat, "visit=1; kept=2")
            assert not any(login.endswith(path) for path, _ in site.requests)


async def test_a_hung_or_crashed_browser_gives_a_plain_error_and_can_be_opened_again(seat, monkeypatch):
    await seat.bash("echo Hello > page.html")
    await seat.do(a.BrowserOpen("~/page.html"))
    renderers = "$(grep -la 'type=[r]enderer' /proc/[0-9]*/cmdline | cut -d/ -f3)"

    await seat.bash(f"kill -STOP {renderers}")
    with monkeypatch.context() as patch:
        patch.setattr(tools, "ANSWER_S", 0.2)
        assert await says(seat, "does not answer")
    assert (await seat.look()).size == (1280, 800)

    await seat.bash(f"kill -9 {renderers}")
    await eventually(lambda: says(seat, "The page has crashed"))
    await seat.do(a.BrowserOpen("~/page.html"))
    assert await says(seat, "Hello")

    await seat.bash(f"kill -9 {BROWSER}")
    await eventually(lambda: says(seat, "not running"))
    await seat.do(a.BrowserOpen("~/page.html"))
    assert await says(seat, "Hello")


async def test_a_dialog_that_was_open_before_the_first_look_is_not_taken_for_a_page_that_loads(tmp_path):
    with serving() as site:
        asking = site.page(
            '<script>navigator.sendBeacon(\'/report\', \'{"text":"","events":[]}\'); alert(1)</script>'
        )
        async with seat_on(tmp_path, sandbox_allow=site.address) as seat:
            await seat.bash(f"xdg-open {asking}")
            await eventually(lambda: site.text, "")

            looks = ((await seat.send(Look(seat.name))).settled for _ in range(3))
            assert any([settled async for settled in looks])  # The window may still be opening at first.
