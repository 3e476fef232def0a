"""Each action, with its effect read back from a page in the real browser."""

import asyncio

import pytest
import pytest_asyncio

from deskhand.events import actions as a
from deskhand.events.desk import Fence
from tests.desktopd.seat import eventually, picture, seat_on
from tests.desktopd.site import serving

pytestmark = pytest.mark.asyncio(loop_scope="module")
RARE = "".join(map(chr, [*range(0x4E00, 0x4E00 + 260), *range(0x1F600, 0x1F600 + 40)]))
ASCII = "".join(map(chr, range(32, 127)))
ACCENTS = "Éé Øø Žž\nend"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser(tmp_path_factory):
    with serving() as site:
        async with seat_on(tmp_path_factory.mktemp("browser"), sandbox_allow=site.address) as seat:
            await site.open_in(seat)
            yield seat, site


@pytest.fixture
def seat(browser):
    return browser[0]


@pytest_asyncio.fixture(loop_scope="module")
async def page(browser):
    await browser[1].reset()
    return browser[1]


@pytest.mark.parametrize(
    ("click", "x", "presses"),
    [
        (a.LeftClick, 600, [(0, 1)]),
        (a.MiddleClick, 650, [(1, 1)]),
        (a.RightClick, 700, [(2, 1)]),
        (a.DoubleClick, 750, [(0, 1), (0, 2)]),
        (a.TripleClick, 800, [(0, 1), (0, 2), (0, 3)]),
    ],
)
async def test_clicks_land_on_their_point(seat, page, click, x, presses):
    acted = await seat.do(click((x, 400)))

    await eventually(lambda: page.seen("mouseup", "at", "button", "count"), [([x, 400], *p) for p in presses])
    assert acted.png is None
    assert acted.window.title.startswith("Probe")
    assert acted.window.box == (0, 0, 1280, 800)


async def test_a_click_holds_modifiers_and_returns_once_the_page_has_reacted(seat, page):
    acted = await seat.do(a.LeftClick((600, 500), "Shift"))

    assert acted.text == "OK"
    assert (await seat.look()).getpixel((1200, 700)) == (255, 0, 0)
    assert picture(acted.before_png).getpixel((1200, 700)) == (0, 0, 255)
    await eventually(lambda: page.seen("keyup", "key"), [("Shift",)])


async def test_a_drag_passes_through_points_between_its_ends(seat, page):
    await seat.do(a.LeftClickDrag((600, 400), (900, 500)))

    await eventually(lambda: page.seen("mouseup", "at"), [([900, 500],)])
    assert page.seen("mousedown", "at") == [([600, 400],)]
    assert page.seen("mousemove", "buttons").count((1,)) > 1


async def test_the_button_stays_down_across_actions(seat, page):
    for action in (a.MouseMove((610, 410)), a.LeftMouseDown(), a.MouseMove((700, 420)), a.LeftMouseUp()):
        await seat.do(action)

    await eventually(lambda: page.seen("mouseup", "at"), [([700, 420],)])
    assert page.seen("mousedown", "at") == [([610, 410],)]
    assert (await seat.do(a.CursorPosition())).text == "X=700,Y=420"


@pytest.mark.parametrize(
    ("direction", "signs"), [("down", [0, 1]), ("up", [0, -1]), ("left", [-1, 0]), ("right", [1, 0])]
)
async def test_scrolling(seat, page, direction, signs):
    await seat.do(a.Scroll(direction, 1, (640, 440)))

    await eventually(lambda: page.seen("wheel", "at", "wheel"), [([640, 440], signs)])


async def test_keys_in_any_case_with_repeats(seat, page):
    await seat.do(a.Type("old"))
    for key in (a.Key("CTRL+A"), a.Key("X", repeat=3), a.Key("backspace enter plus é")):
        await seat.do(key)

    await eventually(lambda: page.text, "XX\n+é")


async def test_hold_key_repeats_until_it_lets_go(seat, page):
    await seat.do(a.HoldKey("z", 1.0))

    await eventually(lambda: page.seen("keyup", "key"), [("z",)])
    assert page.text.startswith("zz")


@pytest.mark.parametrize(
    "texts",
    [
        ["año 東京 Привет"],
        [RARE, RARE, "plain"],
        [RARE[150:], RARE[150:], "plain"],
        [ASCII],
        [ACCENTS * 4, ACCENTS * 20],
        ["line\twith a tab\n" * 400],
    ],
    ids=["scripts", "rare pasted", "rare by keys", "ascii", "accents", "long"],
)
async def test_text_arrives_exactly(seat, page, texts):
    for text in texts:
        await seat.do(a.Type(text))

    await eventually(lambda: page.text, "".join(texts))


async def test_text_arrives_exactly_under_a_german_layout(seat, page):
    texts = ["año 東京 Привет", ACCENTS * 4, ACCENTS * 20, ASCII]
    await seat.bash("setxkbmap de")
    for text in texts:
        await seat.do(a.Type(text))
    await seat.do(a.Key("x"))
    await seat.bash("setxkbmap us")

    await eventually(lambda: page.text, "".join(texts) + "x")
    await eventually(lambda: page.seen("keyup", "key", "shift", "ctrl")[-1], ("x", False, False))


async def test_a_click_is_not_held_up_by_the_typing_before_it(seat, page):
    await seat.do(a.Type(RARE[:200]))

    await seat.do(a.LeftClick((900, 500), "shift"))

    assert (await seat.look()).getpixel((1200, 700)) == (255, 0, 0)


async def test_caps_lock_does_not_change_typed_text(seat, page):
    await seat.do(a.Key("Caps_Lock"))
    await seat.do(a.Type("Éé Øø aB\r\nend"))

    await eventually(lambda: page.text, "Éé Øø aB\nend")


async def test_bad_input_sends_nothing(seat, page):
    off_screen = await seat.act(a.LeftClickDrag((600, 400), (5000, 10), "ctrl"))
    unknown_key = await seat.act(a.Key("a ctrl+Bogus"))
    await seat.do(a.Key("q"))

    assert (off_screen.outcome, unknown_key.outcome) == ("failed", "failed")
    assert "1280x800" in off_screen.text
    assert "no key named 'bogus'" in unknown_key.text
    await eventually(lambda: page.seen("keydown", "key"), [("q",)])
    assert page.seen("mousedown") == []


async def test_an_error_lets_go_of_the_button(seat, page):
    await seat.do(a.MouseMove((820, 420)))
    await seat.do(a.LeftMouseDown())

    await seat.act(a.MouseMove((-1, 0)))

    await eventually(lambda: page.seen("mouseup", "at"), [([820, 420],)])


async def test_a_fence_lets_go_of_a_button_that_an_earlier_action_pressed(seat, page):
    await seat.do(a.MouseMove((840, 440)))
    await seat.do(a.LeftMouseDown())
    await seat.bash("true")

    seat.epoch += 1
    await seat.send(Fence(seat.name, seat.epoch))

    await eventually(lambda: page.seen("mouseup", "at"), [([840, 440],)])


async def test_a_fence_ends_a_held_key_and_a_look_does_not_wait_for_it(seat, page):
    holding = asyncio.create_task(seat.act(a.HoldKey("shift", 300)))
    await eventually(lambda: ("Shift",) in page.seen("keydown", "key"))
    assert (await seat.look()).size == (1280, 800)

    seat.epoch += 1
    await seat.send(Fence(seat.name, seat.epoch))

    assert "interrupted" in (await holding).text
    await eventually(lambda: page.seen("keyup", "key"), [("Shift",)])


async def test_screenshot_and_zoom(seat, page):
    whole = picture((await seat.do(a.Screenshot())).png)
    zoomed = picture((await seat.do(a.Zoom((980, 700, 1180, 800)))).png)
    crossing = await seat.act(a.Zoom((1200, 700, 1400, 900)))

    assert (whole.size, zoomed.size) == ((1280, 800), (1280, 640))
    assert [zoomed.getpixel((x, 300)) for x in (600, 680)] == [(255, 255, 255), (0, 0, 255)]
    assert crossing.outcome == "failed"
    assert "1280x800" in crossing.text


async def test_the_browser_keeps_its_own_sandbox(seat):
    renderer = await seat.bash("grep -la 'type=[r]enderer' /proc/[0-9]*/cmdline | head -1 | xargs dirname")

    assert "Seccomp:\t2" in await seat.bash(f"cat {renderer}/status")


async def test_an_address_typed_into_the_bar_is_opened(seat, page):
    for action in (a.Key("ctrl+l"), a.Type(f"{page.address}/?typed"), a.Key("Return")):
        await seat.do(action)

    await eventually(lambda: "/?typed" in dict(page.requests))
    await seat.do(a.Key("alt+Left"))
