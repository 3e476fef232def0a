"""From a target to a point on the screen at which it can be used now."""

from dataclasses import dataclass, replace

from msgspec import Struct

from deskhand.desktopd.devtools.controls import Placement
from deskhand.desktopd.devtools.frame import Rectangle, View
from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.hands.cues import Match
from deskhand.desktopd.hands.scale import Box
from deskhand.desktopd.play.elements import Element, State
from deskhand.desktopd.play.names import Missing, find_one, words_for
from deskhand.desktopd.play.stage import NotYet, Stage, is_browser, quoted
from deskhand.events.actions import Point
from deskhand.events.script import Target
from deskhand.events.values import Control, Window

_FRAME_S = 0.017


class _Spot(Struct):
    spot: tuple[float, float] | None
    box: Rectangle
    is_moving: bool
    cover: str


@dataclass(frozen=True)
class Aim:
    point: Point  # This and `box` are in the screen's pixels.
    box: Box
    window: Window | None
    element: Element | None = None
    state: State | None = None
    control: Control | None = None


async def aim_at(stage: Stage, target: Target, *, must_work: bool = True) -> Aim:
    if not target.role:
        return await _aim_by_picture(stage, target)
    found = await find_one(await stage.page(), target)
    state = await found.element.state()
    if must_work and not state.is_enabled:
        raise NotYet(f"The page has {words_for(target)}, but it is disabled.")
    aim = await aim_at_element(stage, found.element, words_for(target))
    control = Control(found.control.role, found.control.name, stage.rig.scale.box_to_picture(aim.box))
    return replace(aim, state=state, control=control)


async def aim_at_element(stage: Stage, element: Element, words: str) -> Aim:
    seen = await element.run("aim", _Spot)
    if seen.spot is None:
        over = f" by {quoted(element.scope.frame.mask.text(seen.cover, is_cut=True))}" if seen.cover else ""
        raise NotYet(f"The page has {words}, but it is covered{over}.")
    if seen.is_moving:
        raise NotYet(f"The page has {words}, but it keeps moving.")
    spot, scope = list(seen.spot), element.scope
    while scope.holder:
        spot, scope = await scope.holder.run("through", list[float], *spot), scope.holder.scope
        if len(spot) != 2:
            await element.run("reveal", bool)
            raise NotYet(f"The page has {words}, but its frame is covered.")
    view = await scope.run("view", View)
    at = Placement.of(view)
    point = (int(at.x + spot[0] * at.zoom), int(at.y + spot[1] * at.zoom))
    window = await stage.window(point)
    if not (window and is_browser(window) and _shows(window, view)):
        over = f"the window {quoted(window.title)}" if window else "a menu, or the screen's edge,"
        raise NotYet(f"The page has {words}, but {over} lies over it.")
    x, y, width, height = seen.box
    box = at.place((x + spot[0] - seen.spot[0], y + spot[1] - seen.spot[1], width, height))
    return Aim(point, box, window, element)


async def matches_of(stage: Stage, target: Target) -> list[Match]:
    if (png := stage.play.pictures.get(target.picture)) is None:
        raise Failure(
            f"A target needs a role, or a picture that the routine has. It has no {target.picture!r}."
        )
    return await stage.ask("find", {"png": png, "at": target.at}, list[Match])


async def _aim_by_picture(stage: Stage, target: Target) -> Aim:
    if not (matches := await matches_of(stage, target)):
        raise Missing(f"The screen does not show {words_for(target)}.")
    if len(matches) > 1:
        raise NotYet(
            f"The screen shows {words_for(target)} more than once, and nothing tells which is meant."
        )
    await stage.on.clock.sleep(_FRAME_S)
    if await matches_of(stage, target) != matches:
        raise NotYet(f"The screen shows {words_for(target)}, but it keeps moving.")
    return Aim(matches[0].point, matches[0].box, await stage.window(matches[0].point))


def _shows(window: Window, view: View) -> bool:
    """The browser's dialogs and its other windows go by the same name."""
    (_, _, width, height), (_, _, page_width, page_height) = window.box, view.box
    return view.is_visible and width >= page_width - 2 and height >= page_height - 2
