from deskhand.events.actions import Key, Type
from tests.desktopd.seat import eventually
from tests.desktopd.test_browser_input import ACCENTS, ASCII, RARE

TEXTS = ["año 東京 Привет", RARE, RARE[240:], RARE[240:], ACCENTS * 4, ACCENTS * 20, ASCII]


async def test_any_text_arrives_exactly_under_any_layout(seat):
    async def editor_has_focus():
        window = (await seat.do(Key("End"))).window
        return window is not None and "Mousepad" in window.title

    await seat.bash("touch typed; mousepad typed &")
    await eventually(editor_has_focus)

    for layout in ("us", "de"):
        await seat.bash(f"setxkbmap {layout}")
        for text in TEXTS:
            await seat.do(Type(text))
    await seat.do(Key("ctrl+s"))

    await eventually(lambda: seat.read("typed"), "".join(TEXTS) * 2)

    await seat.do(Key("ctrl+a"))
    await seat.do(Type(ASCII * 3))  # Long enough to be pasted.
    await seat.do(Key("ctrl+s"))

    await eventually(lambda: seat.read("typed"), ASCII * 3)
