"""The same texts, under a US and a German layout, in a GTK field and in the browser."""

from deskhand.events import actions as a
from tests.desktopd.seat import eventually, seat_on
from tests.desktopd.site import serving
from tests.desktopd.test_browser_input import RARE

ASCII = "".join(map(chr, range(32, 127)))
TEXTS = ["año 東京 Привет", RARE, RARE[240:], RARE[240:], "Éé Øø Žž\nend" * 4, "Éé Øø Žž\nend" * 20, ASCII]
LAYOUTS = ["us", "de"]


async def type_under_each_layout(seat):
    for layout in LAYOUTS:
        await seat.bash(f"setxkbmap {layout}")
        for text in TEXTS:
            await seat.do(a.Type(text))
    return "".join(TEXTS) * len(LAYOUTS)


async def test_in_a_gtk_field(seat):
    async def editor_has_focus():
        window = (await seat.do(a.Key("End"))).window
        return window is not None and "Mousepad" in window.title

    await seat.bash("touch typed; mousepad typed &")
    await eventually(editor_has_focus)

    typed = await type_under_each_layout(seat)
    await seat.do(a.Key("ctrl+s"))

    await eventually(lambda: seat.read("typed"), typed)


async def test_in_the_browser(tmp_path):
    with serving() as site:
        async with seat_on(tmp_path, sandbox_allow=site.address) as seat:
            await site.open_in(seat)

            typed = await type_under_each_layout(seat)

            await eventually(lambda: site.text, typed)
            await eventually(lambda: site.seen("keyup", "shift", "ctrl")[-1], (False, False))
