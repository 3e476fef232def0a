"""The browser tools, settling and the click guard, on pages in the real browser."""

import hashlib
import re

import pytest
import pytest_asyncio

from deskhand.desktopd import screen_actions
from deskhand.events import actions as a
from deskhand.events.desk import Look
from tests.desktopd.seat import eventually, seat_on
from tests.desktopd.site import serving

pytestmark = pytest.mark.asyncio(loop_scope="module")
GREEN = (0, 255, 0)
PAINT_GREEN = "document.documentElement.style.background = '#0f0'"


@pytest.fixture(scope="module")
def site():
    with serving() as site:
        yield site


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def seat(tmp_path_factory, site):
    async with seat_on(tmp_path_factory.mktemp("tools"), sandbox_allow=site.address) as seat:
        yield seat


@pytest.fixture
def show(seat, site):
    async def show(body):
        """Returns the middle of each control, by its name."""
        await seat.do(a.BrowserOpen(site.page(f"<!doctype html>{body}")))
        return await middles(seat)

    return show


async def middles(seat):
    listed = (await seat.do(a.BrowserControls())).text
    return {name: (int(x), int(y)) for name, x, y in re.findall(r'\w "(.*?)".* at \((\d+), (\d+)\)', listed)}


async def text(seat, offset=0):
    return (await seat.act(a.BrowserText(offset))).text


async def says(seat, words):
    return words in await text(seat)


async def seen(seat):
    return (hashlib.sha256((await seat.do(a.Screenshot())).png).hexdigest(),)


async def test_opening_waits_for_the_page_and_its_text_is_read_whole(seat, site):
    elsewhere = site.page("In a frame").replace("127.0.0.1", "localhost")
    url = site.page(
        "<title>Año 東京</title><h1>Head</h1><p hidden>Unseen</p>"
        "<div><template shadowrootmode=open>In a shadow, <slot></slot></template>slotted</div>"
        f"<iframe src={elsewhere}></iframe><p>{'x' * 12_000} The end",
        delay_s=0.3,
    )

    opened = await seat.do(a.BrowserOpen(url.removeprefix("http://")))

    first, second = await text(seat), await text(seat, 12_000)
    assert opened.text == f"Title: Año 東京\nAddress: {url}"
    assert first.startswith(f"{opened.text}\n\nHead\n\nIn a shadow, slotted\n\nxxx")
    assert first.endswith("Go on with offset 12000.]")
    assert second.endswith("x The end\n\nIn a frame")
    assert "smaller offset" in await text(seat, 99_000)


async def test_what_cannot_be_opened_is_said_plainly(seat, site):
    refused = await seat.act(a.BrowserOpen("file:///home/user/missing.html"))
    script = await seat.act(a.BrowserOpen("javascript:alert(1)"))
    missing = await seat.do(a.BrowserOpen(site.page("No such thing", status=404)))

    assert (refused.outcome, script.outcome) == ("failed", "failed")
    assert "ERR_FILE_NOT_FOUND" in refused.text
    assert "http, https or file" in script.text
    assert missing.text.endswith("HTTP status 404.")


async def test_rows_and_neighbouring_links_read_as_they_look(seat, show):
    rows = "".join(f"<tr><td>{n}<td>Open<td><form><button>Cancel</button></form>" for n in (7, 8))
    await show(
        "<b>Shop</b><a href=/a>One</a><a href=/b>Two</a><br>Next line"
        f"<table><tr><th>Order<th>State{rows}</table>"
        "<pre><a href=/a>a</a><a href=/b>b</a>\n  kept</pre>"
        "<p style=visibility:hidden>Unseen<a></a><a></a></p>"
        "<details><summary>Shut</summary>Unseen<p>Unseen<a></a><a></a></details>"
    )

    read, listed = await text(seat), (await seat.do(a.BrowserControls())).text

    assert all(
        part in read for part in ("Shop One  Two \nNext line", "7\tOpen\tCancel\n8\tOpen\tCancel", "\n  kept")
    )
    assert ("Shut" in read, "Unseen" in read) == (True, False)
    assert re.findall(r'button "Cancel" near="(.*?)"', listed) == ["7 Open", "8 Open"]


async def test_controls_have_their_role_name_and_state_but_no_password(seat, site, show):
    await show(
        "<label>Name <input value=Ada required></label><label>Key <input type=password value=hunter2></label>"
        "<label><input type=checkbox checked>Agree</label><select aria-label=Size><option>S<option selected>M"
        "</select><button disabled>Send</button><a href=/>Home</a><button hidden>Hidden</button>"
        "<p style='position:relative'><button>Covered</button><span style='position:absolute;inset:0'></span>"
        "<p style='margin-top:3000px'><button>Far</button>"
    )

    listed = (await seat.do(a.BrowserControls())).text

    assert [line.partition(" at (")[0] for line in listed.splitlines()[4:]] == [
        'textbox "Name" value="Ada" required',
        'password "Key"',
        'checkbox "Agree" checked',
        'combobox "Size" value="M" collapsed options=["S", "M"]',
        'button "Send" disabled',
        f'link "Home" url="http://{site.address}/"',
        "1 more out of view: scroll, then list them again.",
    ]
    assert "hunter2" not in listed + await text(seat)


async def test_a_listed_control_is_hit_in_any_frame_and_at_any_zoom(seat, site, show):
    def button(name):
        tiny = "all:unset;padding:3px;font:0/0 a"
        return f"<button aria-label={name} style='{tiny}' onclick='this.after(`hit-{name}`)'>"

    near, far = site.page(button("near")), site.page(button("far")).replace("127.0.0.1", "localhost")
    await show(f"<iframe src={near}></iframe><iframe src={far}></iframe><p>{button('top')}")
    await seat.do(a.Key("ctrl+plus", repeat=2))

    for name, middle in (await middles(seat)).items():
        control = (await seat.do(a.LeftClick(middle))).control
        assert (control.role, control.name) == ("button", name)

    assert set(re.findall(r"hit-(\w+)", await text(seat))) == {"near", "far", "top"}
    await seat.do(a.Key("ctrl+0"))


async def test_the_tools_follow_the_visible_tab(seat, site, show):
    await show("First")
    await seat.bash(f"xdg-open {site.page('Second', delay_s=0.3)}")
    assert await says(seat, "Second")

    await seat.do(a.Key("ctrl+shift+Tab"))
    assert await says(seat, "First")
    await seat.do(a.Key("ctrl+Tab ctrl+w"))


async def test_a_pop_up_loads_and_its_controls_are_placed_in_its_own_window(seat, site, show):
    closing = site.page("<button onclick=window.close()>Shut</button>")
    at = await show(f"<button onclick='window.open(`{closing}`, ``, `width=400,left=200,top=200`)'>Pop")
    await seat.do(a.LeftClick(at["Pop"]))
    await eventually(lambda: says(seat, closing))

    await seat.do(a.LeftClick((await middles(seat))["Shut"]))

    await eventually(lambda: says(seat, "\n\nPop"))


async def test_a_page_cannot_use_the_devtools_port(seat, show):
    address = "ws://127.0.0.1:{}{}".format(*seat.read(".config/browser/DevToolsActivePort").split())

    await show(
        f"<body><script>const line = new WebSocket('{address}');"
        "line.onopen = line.onerror = event => document.body.append(`Got ${event.type}`)</script>"
    )

    await eventually(lambda: says(seat, "Got "))
    assert await says(seat, "Got error")


async def test_an_open_dialog_is_named_and_can_be_answered(seat, show):
    at = await show("<button onclick='this.after(confirm(`Sure?`))'>Ask</button>")
    await seat.do(a.LeftClick(at["Ask"]))

    await eventually(lambda: says(seat, "a dialog (confirm) that says 'Sure?'"))
    assert (await seat.act(a.BrowserOpen("about:blank"))).outcome == "failed"
    await seat.do(a.Key("Escape"))
    await eventually(lambda: says(seat, "false"))


async def test_downloads_land_in_outputs_unasked(seat, site, show):
    def file(name):
        return site.page(name, headers={"Content-Disposition": f"attachment; filename={name}"})

    at = await show(
        f"<a id=one href={file('a.csv')} download></a><a id=two href={file('b.zip')} download></a>"
        "<button onclick='one.click(); two.click()'>Both</button>"
    )
    await seat.do(a.LeftClick(at["Both"]))
    opened = await seat.do(a.BrowserOpen(file("c.xlsx")))

    assert "~/outputs" in opened.text
    names = ["a.csv", "b.zip", "c.xlsx"]
    await eventually(lambda: [seat.read(f"outputs/{name}") for name in names], names)


async def test_a_click_on_a_wide_button_waits_for_the_next_page(seat, site, show):
    thanks = site.page("<html style='background:#0f0'>", delay_s=0.8)
    at = await show(f"<form action={thanks}><button style='width:100%;height:60px'>Send</button></form>")

    acted = await seat.do(a.LeftClick(at["Send"]))

    assert (acted.text, (await seat.look()).getpixel((640, 700))) == ("OK", GREEN)


async def test_a_still_loading_text_is_waited_out(seat, site, show):
    load = f"note.innerText = `Loading`; fetch(`{site.page('', delay_s=0.8)}`).then(() => {PAINT_GREEN})"
    at = await show(f'<button onclick="{load}">Load</button><p id=note style="margin:300px">')

    await seat.do(a.LeftClick(at["Load"]))

    assert (await seat.look()).getpixel((640, 700)) == GREEN


async def test_a_long_poll_and_a_stream_do_not_keep_a_page_unsettled(seat, site, show):
    never = site.page("", delay_s=None)
    at = await show(f'<button onclick="fetch(`{never}`); new EventSource(`{never}?`); {PAINT_GREEN}">Go')

    assert (await seat.do(a.LeftClick(at["Go"]))).text == "OK"


async def test_the_model_is_told_of_no_change_and_of_a_page_that_never_comes(seat, site, show, monkeypatch):
    at = await show(f"<a href={site.page('', delay_s=None)}>Away</a>")
    await seat.do(a.MouseMove((700, 600)))
    monkeypatch.setattr(screen_actions, "_LOADING_S", 0)

    assert "nothing changed" in (await seat.do(a.LeftClick((700, 600)))).text
    assert "never settled" in (await seat.do(a.LeftClick(at["Away"]))).text
    assert not (await seat.send(Look(seat.name))).settled


async def test_a_click_on_a_spot_that_has_changed_is_held_back_but_not_twice(seat, site, show):
    at = await show(
        "<button style='margin:200px' onclick='this.after(`Clicked`)'>Save draft</button>"
        "<script>onkeydown = () => document.querySelector('button').innerText = 'Delete all'</script>"
    )
    aimed_by = ("0" * 64, *await seen(seat))
    await seat.do(a.Key("x"))
    await eventually(lambda: says(seat, "Delete all"))

    held = await seat.act(a.LeftClick(at["Save draft"]), seen=aimed_by)

    assert (held.outcome, "has changed" in held.text) == ("not_run", True)
    assert not await says(seat, "Clicked")
    assert (await seat.act(a.LeftClick(at["Save draft"]), seen=aimed_by)).outcome == "ok"


async def test_hover_focus_and_a_caret_hold_no_click_back(seat, show):
    at = await show(
        "<style>button:hover { background: #036; color: #fff; translate: 0 -1px }</style>"
        "<p><button>Hover</button><p><input aria-label=Field size=6 value=abc><p><a href=#>Link</a>"
    )
    for name, approach in (
        ("Hover", a.MouseMove(at["Hover"])),
        ("Field", a.Key("Tab End")),
        ("Link", a.Key("Tab")),
    ):
        aimed_by = await seen(seat)
        await seat.do(approach)

        assert (await seat.act(a.LeftClick(at[name]), seen=aimed_by)).outcome == "ok", name
