"""What a step led to, when its check has failed, so that a repair can learn a new one."""

from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from deskhand.desktopd.devtools.frame import View
from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.play.elements import Scope, text_of
from deskhand.desktopd.play.stage import Died, Stage, is_browser, one_line
from deskhand.events.values import PageSeen, Trace, Window

_MOST_LINES, _LINE_LENGTH = 20, 120


class Glimpse(NamedTuple):
    page: PageSeen | None = None
    lines: tuple[str, ...] = ()


async def glimpse(stage: Stage, window: Window | None) -> Glimpse:
    if is_browser(window):
        with suppress(Failure, Died):
            page = await stage.page()
            view, lines = await Scope(page).run("view", View), (await text_of(page)).splitlines()
            return Glimpse(PageSeen(view.url, view.title), tuple(filter(None, map(one_line, lines))))
    return Glimpse()


async def trace_since(stage: Stage, before: Glimpse) -> Trace:
    window = await stage.window()
    after, old = await glimpse(stage, window), set(before.lines)
    new = [line[:_LINE_LENGTH] for line in dict.fromkeys(after.lines) if line not in old]
    page = replace(after.page, appeared=tuple(new[:_MOST_LINES])) if after.page else None
    return Trace(before.page, page, in_picture(stage, window))


def in_picture(stage: Stage, window: Window | None) -> Window | None:
    return replace(window, box=stage.rig.scale.box_to_picture(window.box)) if window else None
