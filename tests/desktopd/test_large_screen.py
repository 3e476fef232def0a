import numpy as np

from deskhand.events import actions as a
from deskhand.events.desk import Look
from tests.desktopd.seat import eventually, picture, seat_on
from tests.desktopd.test_browser_tools import middles, says

TARGETS = {
    (255, 0, 0): "left:0;top:0",
    (0, 255, 0): "right:0;top:0",
    (0, 0, 255): "left:0;bottom:0",
    (255, 0, 255): "right:0;bottom:0",
    (0, 255, 255): "left:50%;top:50%",
}
PAGE = "<!doctype html><body style='user-select:none'><p id=log style='margin:99px'></p>" + "".join(
    f"<button aria-label={n} onmouseup='log.append(`hit-{n} `)' "
    f"style='all:unset;position:fixed;width:12px;height:12px;{place};background:rgb{colour}'></button>"
    for n, (colour, place) in enumerate(TARGETS.items())
)


def middle_of(colour, shown):
    ys, xs = np.nonzero((np.asarray(shown) == colour).all(axis=2))
    return int(np.median(xs)), int(np.median(ys))


async def test_everything_is_in_the_scale_of_the_picture(tmp_path):
    async with seat_on(tmp_path, screen="2560x1440") as seat:
        await seat.do(a.CreateFile("/home/user/page.html", PAGE))
        await seat.do(a.BrowserOpen("~/page.html"))
        sight = await seat.send(Look(seat.name))
        assert (sight.width, sight.height) == picture(sight.png).size == (1280, 720)
        points = [middle_of(colour, picture(sight.png)) for colour in TARGETS]

        clicks = [await seat.do(a.LeftClick(point)) for point in points]
        await seat.do(a.LeftClickDrag((300, 300), points[3]))

        await eventually(lambda: says(seat, "hit-0 hit-1 hit-2 hit-3 hit-4 hit-3"))
        assert (await seat.do(a.CursorPosition())).text == "X={},Y={}".format(*points[3])
        assert (clicks[3].window.box, clicks[3].control.box) == ((0, 0, 1280, 720), (1274, 714, 6, 6))
        assert (await middles(seat))["3"] == (1277, 717)
        zoomed = picture((await seat.do(a.Zoom((1270, 710, 1280, 720)))).png)
        assert (zoomed.size, zoomed.getpixel((600, 600))) == ((720, 720), (255, 0, 255))
        assert "1280x720" in (await seat.act(a.LeftClick((2000, 100)))).text
