"""Runs the actions of a sandbox's screen and browser."""

import asyncio
import time
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from msgspec.structs import replace

from deskhand.desktopd.clock import Clock
from deskhand.desktopd.devtools.chromium import Chromium
from deskhand.desktopd.devtools.focus import origin_with_focus
from deskhand.desktopd.devtools.tools import Tools
from deskhand.desktopd.devtools.watch import Watch
from deskhand.desktopd.door import Door
from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.hands.orders import (
    PASTE_ABOVE,
    UNSETTLED_PICTURE,
    Order,
    Performed,
    Reaction,
    aimed_at,
)
from deskhand.desktopd.hands.scale import Scale
from deskhand.desktopd.line import PATIENCE_S, Line
from deskhand.desktopd.performance import Performance
from deskhand.desktopd.play.stage import Rig
from deskhand.desktopd.recording.parts import filled_in, joined, parts_of
from deskhand.desktopd.recording.recorder import Begun, Recorder
from deskhand.desktopd.recording.spots import Spotter
from deskhand.desktopd.results import INTERRUPTED, Picture, Result
from deskhand.desktopd.secrets import typings_of
from deskhand.events import actions
from deskhand.events.values import Window
from deskhand.runtime.masking import Mask
from deskhand.runtime.settings import Settings

T = TypeVar("T")

_LOADING_S = 10.0


class ScreenActions:
    def __init__(self, settings: Settings, clock: Clock, hands: Line, guest: Line, door: Door) -> None:
        self._clock, self._hands, self._scale = clock, hands, Scale(settings.screen_size)
        self._chromium = Chromium(clock, guest, door)
        self._watch = Watch(self._chromium)
        self._tools = Tools(self._chromium, self._watch, self._scale)
        self.rig = Rig(hands, self._chromium, self._watch, self._tools, self._scale)
        self._recorder = Recorder(self._chromium, hands, self._scale)
        self.spotter = Spotter(self._recorder, self._watch, hands, self._scale)

    async def await_first_window(self) -> None:
        await self._hands.call("await_window", {}, object)

    async def look(self, untouched: bool) -> Picture:
        loaded = await self._follow_page(Reaction(), asyncio.Event())
        picture = await self._hands.call("look", {"untouched": untouched}, Picture)
        return replace(picture, settled=picture.settled and loaded.settled)

    async def perform(self, on: Performance, action: actions.ScreenAction | actions.BrowserAction) -> Result:
        result = await self._perform(on, action)
        if result.outcome == "ok" and not isinstance(action, actions.Input | actions.CursorPosition):
            with suppress(Failure):
                news = self._recorder.news(on.terminal.mask, always=isinstance(action, actions.BrowserOpen))
                return replace(result, trace=await _unless(on.stop, news))
        return result

    async def _perform(self, on: Performance, action: actions.ScreenAction | actions.BrowserAction) -> Result:
        if isinstance(action, actions.BrowserAction):
            return Result("ok", await _unless(on.stop, self._tools.perform(action, on.terminal.mask)))
        if isinstance(action, actions.Wait):
            await self._clock.wait(action.duration, on.stop)
            return Result("failed", INTERRUPTED) if on.stop.is_set() else Result("ok", "OK")
        if isinstance(action, actions.Type):
            return await self._type(on, action.text)
        if isinstance(action, actions.Input):
            return await self._input(Order(action, on.act.seen), on.stop, on.terminal.mask)
        is_picture = not isinstance(action, actions.CursorPosition)
        is_loaded = not is_picture or (await self._follow_page(Reaction(), on.stop)).settled
        result = (await self._order(Order(action), on.stop)).result
        return result if is_loaded else replace(result, text=UNSETTLED_PICTURE)

    async def close_browser(self) -> None:
        """Return once it has saved its cookies and gone."""
        await self._chromium.quit()

    async def close(self) -> None:
        """The desktop is stopping."""
        self._chromium.disconnect()

    async def _type(self, on: Performance, text: str) -> Result:
        typings, results = typings_of(text, on.act.secrets), list[Result]()
        if bound := [each for each in typings if each.bound]:
            origin = await _unless(on.stop, self._origin())
            for each in bound:
                each.require_site(origin)
        for each in typings:
            if each.bound and results:  # What has been typed so far may have moved the focus.
                origin = await _unless(on.stop, self._origin())
                each.require_site(origin, "Only the text before the secret was typed")
            self._recorder.withheld.learn(filled_in(each.text, text))
            order = Order(actions.Type(each.text), is_secret=each.is_secret)
            results.append(await self._input(order, on.stop, on.terminal.mask))
        first, trace = results[0], joined([each.trace for each in results], text)
        return replace(results[-1], before_png=first.before_png, window=first.window, trace=trace)

    async def _origin(self) -> str | None:
        await self._watch.connect()
        return await origin_with_focus(self._chromium)

    async def _input(self, order: Order, stop: asyncio.Event, mask: Mask) -> Result:
        await _unless(stop, self._watch.connect())
        with self._watch.during_input():
            begun = await _unless(stop, self._begin(order.action, mask))
            if isinstance(order.action, actions.Type):
                performed = await self._type_by_field(order, order.action.text, begun, stop, mask)
            else:
                pressed = begun.under if isinstance(order.action, actions.Click) else None
                performed = await self._order(replace(order, pressed=pressed and pressed.control.box), stop)
        if performed.reaction is None:
            return performed.result
        result = replace(performed.result, text=(await self._follow_page(performed.reaction, stop)).text)
        with suppress(Failure):
            return await _unless(stop, self._recorder.end(begun, result, mask))
        return result

    async def _begin(self, action: actions.ScreenAction, mask: Mask) -> Begun:
        if isinstance(action, actions.Type | actions.Key | actions.HoldKey):
            return await self._recorder.begin(None, mask)
        if not (isinstance(action, actions.Input) and (points := aimed_at(action))):
            return await self._recorder.begin(
                await self._hands.call("note_pointer", {}, tuple[int, int]), mask
            )
        try:
            return await self._recorder.begin(self._scale.to_screen(points[0]), mask)
        except Failure:
            return Begun()  # The hands refuse it, and let go of what they hold.

    async def _type_by_field(
        self, order: Order, text: str, begun: Begun, stop: asyncio.Event, mask: Mask
    ) -> Performed:
        """Before each tab and newline, which may leave the field or the page, it asks where the text went."""
        *earlier, last = parts_of(text)
        if not (earlier and begun.page and begun.page.view.has_focus) or len(text) > PASTE_ABOVE:
            begun.fields *= len(earlier) + 1
            return await self._order(order, stop)
        begun.fields.clear()
        windows: list[Window | None] = []
        for part in earlier:
            step = replace(order, action=actions.Type(part), resumes=bool(windows), goes_on=True)
            windows.append((await self._order(step, stop)).result.window)
            begun.fields.append(await _unless(stop, self._recorder.reader.focus(mask)))
        performed = await self._order(replace(order, action=actions.Type(last), resumes=True), stop)
        begun.fields.append(await _unless(stop, self._recorder.reader.focus(mask)))
        return replace(performed, result=replace(performed.result, window=windows[0]))

    async def _order(self, order: Order, stop: asyncio.Event) -> Performed:
        if stop.is_set():
            raise Failure(INTERRUPTED)
        limit_s = PATIENCE_S + (order.action.duration if isinstance(order.action, actions.HoldKey) else 0)
        return await self._hands.call("act", order, Performed, limit_s, stop)

    async def _follow_page(self, reaction: Reaction, stop: asyncio.Event) -> Reaction:
        """A still screen proves nothing while the browser loads, and one load can lead to the next."""
        deadline = time.monotonic() + _LOADING_S
        while await _unless(stop, self._watch.is_loading()):
            if (left_s := deadline - time.monotonic()) <= 0:
                return replace(reaction, settled=False)
            await _unless(stop, self._watch.until_loaded(left_s))
            later = await self._hands.call("settle", {}, Reaction, stop=stop)
            reaction = Reaction(reaction.changed or later.changed, later.settled)
        return replace(reaction, settled=False) if self._watch.is_navigating else reaction


async def _unless(stop: asyncio.Event, asking: Coroutine[Any, Any, T]) -> T:
    """A browser that hangs must not hold up a fence."""
    asked, stopped = asyncio.create_task(asking), asyncio.create_task(stop.wait())
    try:
        await asyncio.wait([asked, stopped], return_when=asyncio.FIRST_COMPLETED)
        if not asked.done():
            raise Failure(INTERRUPTED)
        return asked.result()
    finally:
        asked.cancel()
        stopped.cancel()
