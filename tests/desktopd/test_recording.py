"""What is noted beside each action, so that its task can become a routine. In the real browser."""

import msgspec
import pytest
import pytest_asyncio

from deskhand.desktopd.devtools.sending import Sending
from deskhand.desktopd.recording.withheld import Withheld
from deskhand.events import actions as a
from deskhand.events.desk import SecretValue
from tests.desktopd.seat import eventually, seat_on
from tests.desktopd.site import serving
from tests.desktopd.test_browser_tools import middles
from tests.support.ledger_app import LedgerApp

in_browser = pytest.mark.asyncio(loop_scope="module")


@pytest.fixture(scope="module")
def site():
    with serving() as site:
        yield site


@pytest.fixture(scope="module")
def app():
    with LedgerApp(password="correct horse") as app:
        yield app


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def seat(tmp_path_factory, site, app):
    allowed = f"{site.address},{app.address}"
    async with seat_on(tmp_path_factory.mktemp("recording"), sandbox_allow=allowed) as seat:
        yield seat


async def show(seat, site, body):
    await seat.do(a.BrowserOpen(site.page(f"<!doctype html><meta charset=utf-8>{body}")))
    return await middles(seat)


def fields(acted):
    return [each and (each.role, each.name, each.holds) for each in acted.trace.fields]


@in_browser
async def test_typing_names_each_field_though_enter_leaves_the_page(seat, app):
    opened = await seat.do(a.BrowserOpen(app.url))
    assert (opened.trace.after.url, opened.trace.after.title) == (app.url, "Customers")
    assert "Sign in" in opened.trace.after.appeared

    clicked = await seat.do(a.LeftClick((await middles(seat))["User"]))
    assert (clicked.control.handle, clicked.control.kind, clicked.trace.sent) == ("user", "text", False)
    signed_in = await seat.do(a.Type("clerk\tcorrect horse\n"))
    assert fields(signed_in)[:2] == [("textbox", "User", "clerk"), ("password", "Password", None)]
    assert b"horse" not in msgspec.json.encode(signed_in.trace)

    await seat.do(a.Key("Tab"))
    saved = await seat.do(a.Type("Zoë\tz@example.com\t\tKöln\r\n"))
    assert fields(saved)[:4] == [
        ("textbox", "Full name", "Zoë"),
        ("textbox", "Email", "z@example.com"),
        ("textbox", "Customer code", ""),
        ("textbox", "City", "Köln"),
    ]
    assert (saved.text, len(saved.trace.fields), saved.trace.sent) == ("OK", 5, True)
    assert saved.trace.after.appeared == ("Customer saved", "Zoë", "Reference: R-00001", "Add another")
    assert (saved.trace.before.url, saved.trace.after.url) == (app.url, f"{app.url}save")
    assert "Customers" in saved.trace.window_after.title
    assert app.entries == [{"name": "Zoë", "email": "z@example.com", "code": "", "city": "Köln", "note": ""}]


@in_browser
async def test_lists_and_boxes_say_what_resulted_and_namesakes_are_counted(seat, site):
    at = await show(
        seat,
        site,
        """<label>Size <select id=size><option>Small<option>Medium<option>Large</select></label>
        <label><input type=checkbox name=gift> Gift</label>
        <p>Tea <button>Edit</button><p>Jam <button>Edit</button>""",
    )
    opened = (await seat.do(a.LeftClick(at["Size"]))).control
    x, y, _, height = opened.box
    chosen = (await seat.do(a.LeftClick((x + 15, y + height + 38)))).control
    assert (opened.holds, chosen.name, chosen.kind, chosen.holds) == ("Small", "Size", "list", "Medium")
    assert fields(await seat.do(a.Key("Down"))) == [("combobox", "Size", "Large")]
    assert fields(await seat.do(a.Type("S\t "))) == [
        ("combobox", "Size", "Small"),
        ("checkbox", "Gift", "yes"),
    ]
    unticked = (await seat.do(a.LeftClick(at["Gift"]))).control
    assert (unticked.kind, unticked.holds, unticked.namesakes) == ("box", "no", 0)

    for action in (a.MouseMove(at["Edit"]), a.LeftClick()):
        edit = (await seat.do(action)).control
        assert (edit.name, edit.near, edit.namesakes) == ("Edit", "Jam", 1)


@in_browser
async def test_what_comes_late_is_told_once_by_the_next_look(seat, site):
    late = site.page("<p>Saved</p>" + "".join(f"<p>Row {n} {'x' * 200}" for n in range(99)))
    at = await show(
        seat,
        site,
        f"""<button onclick="this.after('Busy')">Save</button><script>
        const poll = async () => {{
          const said = await (await fetch("{late}x")).text();
          said === "hello" ? setTimeout(poll, 50) : document.body.insertAdjacentHTML("beforeend", said);
        }};
        poll()</script>""",
    )
    assert "Saved" not in (await seat.do(a.LeftClick(at["Save"]))).trace.after.appeared
    site.pages[f"{late.removeprefix(f'http://{site.address}')}x"] = list(site.pages.values())[-2]
    traces = []

    async def has_come():
        traces.extend(filter(None, [(await seat.do(a.Wait(0.05))).trace]))
        return bool(traces)

    await eventually(has_come)
    appeared = traces[0].after.appeared
    assert (appeared[0], appeared[-1][:6], len(appeared), max(map(len, appeared))) == (
        "Saved",
        "Row 98",
        20,
        120,
    )
    assert (await seat.do(a.Screenshot())).trace is None


@in_browser
async def test_neither_a_secret_nor_a_one_time_code_is_noted(seat, site):
    await show(
        seat, site, "<input autofocus aria-label=Code oninput='echo.innerText = this.value'><p id=echo>"
    )
    secrets = (SecretValue("SEED", "JBSWY3DPEHPK3PXP" * 2), SecretValue("KEY", "open-sesame"))
    for placeholder in ("{{totp:SEED}}", " {{secret:KEY}}"):
        typed = await seat.act(a.Type(placeholder), secrets=secrets)
        assert (fields(typed), typed.trace.after.appeared) == ([("textbox", "Code", None)], ())
    assert fields(await seat.do(a.Key("Home"))) == [("textbox", "Code", None)]


@pytest.mark.thorough
@in_browser
async def test_a_dialog_or_another_window_fails_no_action_and_names_no_field(seat, site):
    await show(seat, site, "<input autofocus onkeydown=\"event.key == 'Tab' && alert('Wait')\">")
    alerted = (await seat.do(a.Type("a\tb"))).trace
    assert (alerted.fields[1], alerted.after.dialog, alerted.after.appeared) == (None, "Wait", ("Wait",))
    answered = (await seat.do(a.Key("Escape"))).trace
    assert (answered.before.dialog, answered.after.dialog, answered.after.appeared) == ("Wait", "", ())

    await seat.bash("(xterm -T Other &)")

    async def in_front():
        return (await seat.do(a.Key("shift"))).window.title

    await eventually(in_front, "Other")
    trace = (await seat.do(a.Type("true\n"))).trace
    assert (trace.before, trace.after, trace.fields) == (None, None, (None, None))
    assert trace.window_after.application == "XTerm"


def test_a_poll_is_no_answer_to_an_input_but_a_burst_and_a_repeated_save_are():
    sending = Sending()

    def after_input(*requests):
        sending.begin_input()
        for at_s, method, url in requests:
            sending.hear(at_s, method, "Fetch", url, "")
        return sending.take()

    assert not after_input((0, "GET", "/a"), (0, "OPTIONS", "/a"))
    assert all(after_input(*[(at_s, "PUT", f"/save?row={n}") for n in range(5)]) for at_s in (1, 5, 9, 13))
    assert after_input(*[(20 + n, "POST", f"/poll?since={n}") for n in range(3)])
    assert not after_input((24, "POST", "/poll?since=4"))


def test_a_withheld_word_is_found_in_any_case_and_in_an_address():
    withheld = Withheld()
    assert not withheld.occurs_in("anything")
    for character in "Straßx\be 42 a@b":
        withheld.type(character)
    withheld.learn("pasted\nwords")
    withheld.type("c")

    assert all(map(withheld.occurs_in, ("HAUPTSTRASSE", "No. 42.", "/to?a%40bc", "Passwords")))
    assert not any(map(withheld.occurs_in, ("Straßx", "1420", "a@b", "")))
