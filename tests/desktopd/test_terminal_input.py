import pytest

from deskhand.events.actions import Type
from tests.desktopd.seat import eventually
from tests.desktopd.test_browser_input import RARE


async def type_into_a_file(seat, *texts):
    await seat.do(Type("stty -icanon; cat > typed\n"))
    await seat.until_file("typed")
    for text in texts:
        await seat.do(Type(text))
    await eventually(lambda: seat.read("typed"), "".join(texts))


async def test_any_script_and_many_rare_characters_arrive_exactly(seat):
    await type_into_a_file(
        seat, "año 東京 Привет", RARE, RARE, RARE[:40], RARE[40:55], RARE[55:70], "plain\n"
    )


@pytest.mark.parametrize("layout", ["us", "de"])
async def test_case_and_line_ends_are_kept_under_any_layout(seat, layout):
    await seat.bash(f"setxkbmap {layout}")

    await type_into_a_file(
        seat, "Éé Øø Žž\nend" * 10, "Éé Øø Žž\nend" * 20, "".join(map(chr, range(32, 127)))
    )


async def test_a_long_command_is_pasted_and_then_run(seat):
    acted = await seat.do(Type(f"echo {'x' * 500} > long\n"))

    await eventually(lambda: seat.read("long"), "x" * 500 + "\n")
    assert acted.window.application == "XTerm"
