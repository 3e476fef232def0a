"""Clicks that follow each other quickly on one spot stay the clicks that were asked for."""

from deskhand.events import actions as a
from deskhand.events.script import RoutineStep, Sign, Target
from tests.desktopd.playing import must_play
from tests.desktopd.seat import seat_on
from tests.desktopd.site import serving

# It reacts at once, so nothing else holds the next click back.
PAGE = """<!doctype html><p id=counts>Counts:</p><button style="position:fixed;inset:30%">Go</button><script>
onmousedown = event => {
  counts.textContent += ` ${event.detail}`;
  document.body.style.background = `hsl(${35 * counts.textContent.length}, 80%, 70%)`;
};
</script>"""
SPOT, GO = (640, 450), Target("button", "Go")


async def test_a_click_is_not_counted_with_the_one_before_it(tmp_path):
    with serving() as site:
        async with seat_on(tmp_path, sandbox_allow=site.address) as seat:
            await seat.do(a.BrowserOpen(site.page(PAGE)))
            for click in (a.LeftClick, a.LeftClick, a.TripleClick):
                await seat.do(click(SPOT))
            assert "Counts: 1 1 1 2 3\n" in (await seat.do(a.BrowserText())).text

            await must_play(
                seat,
                RoutineStep("open", text=site.page(PAGE)),
                RoutineStep("click", GO, check=(Sign(text="Counts: 1"),)),
                RoutineStep("double_click", GO, check=(Sign(text="Counts: 1 1 2"),)),
                patience_s=5,
            )
