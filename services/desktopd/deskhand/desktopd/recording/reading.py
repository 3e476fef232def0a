"""Quick readings of the page that shows. None fails: a page that cannot say gives nothing."""

import asyncio
import itertools
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

from msgspec import Struct

from deskhand.desktopd.devtools.chromium import GLANCE_S, Chromium
from deskhand.desktopd.devtools.controls import PageControl, Placement, control_of, picked_at
from deskhand.desktopd.devtools.frame import Frame, View
from deskhand.desktopd.devtools.link import Unanswered
from deskhand.desktopd.devtools.tools import text_with_frames
from deskhand.desktopd.guest.wire import Failure
from deskhand.events.actions import Point
from deskhand.runtime.masking import NO_MASK, Mask

T = TypeVar("T")

_PATIENCE_S = 2.0
_AFTER_SILENCE_S = 0.15  # A page that hangs must not hold up each input anew.


class _Glance(Struct):
    view: View
    text: str
    has_frames: bool


class _State(Struct):
    kind: Literal["", "text", "list", "box"]
    holds: str | None
    namesakes: int


@dataclass(frozen=True)
class Page:
    frame: Frame
    view: View
    text: str  # Not masked yet.
    is_dialog: bool = False  # One is open, and `text` is its message.


@dataclass(frozen=True)
class Noted:
    """A control, which its frame knows by `slot` for as long as its page lasts."""

    control: PageControl
    kind: Literal["", "text", "list", "box"]
    holds: str | None
    namesakes: int
    frame: Frame
    slot: int


class Reader:
    def __init__(self, chromium: Chromium) -> None:
        self._chromium, self._slots, self._limit_s = chromium, itertools.count(), _PATIENCE_S
        self._last: Page | None = None

    async def page(self, mask: Mask) -> Page | None:
        if page := await self._unless_silent(self._page(mask)):
            self._last = replace(page, text="")
        elif self._last and (tab := self._last.frame.tab).dialog and tab in self._chromium.tabs:
            return replace(self._last, text=tab.dialog_message, is_dialog=True)
        return page

    async def control(self, page: Page, point: Point | None) -> Noted | None:
        """The one under `point`, or else the one that has the keyboard."""
        return await self._unless_silent(self._control(page.frame, page.view, point))

    async def focus(self, mask: Mask) -> Noted | None:
        """Once the page has dealt with the keys that it was sent."""
        return await self._unless_silent(self._focus(mask))

    async def catch_up(self) -> None:
        async def ask() -> None:
            if frame := await self._frame(NO_MASK):
                await frame.run("viewOnceCaughtUp", View)

        await self._unless_silent(ask())

    def note_silence(self) -> None:
        self._limit_s = _AFTER_SILENCE_S

    async def again(self, noted: Noted) -> Noted | None:
        """With what it holds now, if it is still there."""
        said = await self._unless_silent(noted.frame.run("holdsOf", list[str | None], noted.slot))
        return replace(noted, holds=said[0]) if said else None

    async def _page(self, mask: Mask) -> Page | None:
        if not (frame := await self._frame(mask)):
            return None
        glance = await frame.run("glance", _Glance)
        return Page(frame, glance.view, await text_with_frames(frame) if glance.has_frames else glance.text)

    async def _focus(self, mask: Mask) -> Noted | None:
        frame = await self._frame(mask)
        return await self._control(frame, await frame.run("viewOnceCaughtUp", View), None) if frame else None

    async def _frame(self, mask: Mask) -> Frame | None:
        tab = await self._chromium.visible_tab(GLANCE_S)
        return await Frame.of(tab, _PATIENCE_S, mask) if tab and not tab.is_navigating else None

    async def _control(self, frame: Frame, view: View, point: Point | None) -> Noted | None:
        if not (found := await picked_at(frame, Placement.of(view), point)):
            return None
        (frame, at, picked), slot = found, next(self._slots)
        state = await frame.run("keepPicked", _State, slot)
        control = await control_of(frame, 0, picked, at)
        return Noted(control, state.kind, state.holds, state.namesakes, frame, slot)

    async def _unless_silent(self, asking: Coroutine[Any, Any, T]) -> T | None:
        with suppress(Failure):
            try:
                answer = await asyncio.wait_for(asking, self._limit_s)
            except (TimeoutError, Unanswered):
                self.note_silence()
                return None
            self._limit_s = _PATIENCE_S
            return answer
        return None
