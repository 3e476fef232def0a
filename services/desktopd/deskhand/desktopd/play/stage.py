"""What one step has to work with, how far it has come, and how it waits."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from deskhand.desktopd.devtools.chromium import GLANCE_S, Chromium
from deskhand.desktopd.devtools.frame import Frame
from deskhand.desktopd.devtools.link import Rejected, Unanswered
from deskhand.desktopd.devtools.tab import Tab
from deskhand.desktopd.devtools.tools import Tools
from deskhand.desktopd.devtools.watch import Watch
from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.hands.cues import Cue
from deskhand.desktopd.hands.scale import Scale
from deskhand.desktopd.line import Line
from deskhand.desktopd.performance import Performance
from deskhand.desktopd.results import INTERRUPTED
from deskhand.events.actions import PlayStep, Point
from deskhand.events.values import Window

T = TypeVar("T")

_FIRST_POLL_S, _LONGEST_POLL_S = 0.005, 0.15
_STRETCH_S = 60.0
_ANSWER_S = 5.0


class NotYet(Failure):
    """What is waited for is not so. The message says what is there instead."""


class Died(Exception):
    """The browser or its tab has gone from under the step."""


@dataclass(frozen=True)
class Rig:
    """The parts of a desktop that last from step to step."""

    hands: Line
    chromium: Chromium
    watch: Watch
    tools: Tools
    scale: Scale


@dataclass
class Stage:
    rig: Rig
    on: Performance
    play: PlayStep
    reached: Literal["guard", "action", "check", "end"] = "guard"
    tab: Tab | None = None  # The one that was last in front.
    _asked: list[asyncio.Future[Any]] = field(default_factory=list)

    @property
    def now(self) -> float:
        return self.on.clock.now

    @property
    def dialog(self) -> str | None:
        return next((tab.dialog for tab in self.rig.chromium.tabs if tab.dialog), None)

    async def until(self, attempt: Callable[[], Awaitable[T]], patience_s: float | None = None) -> T:
        """Time in which a page is loading does not count, up to a cap."""
        left_s = self.play.patience_s if patience_s is None else patience_s
        cap, poll_s = self.now + left_s + _STRETCH_S, _FIRST_POLL_S
        while True:
            began = self.now
            try:
                return await attempt()
            except Failure as failure:
                # A page that goes or blocks in the middle of a look may well be there at the next.
                is_passing = isinstance(failure, NotYet | Rejected | Unanswered) or self._is_upset()
                if not is_passing or left_s <= 0 or began > cap:
                    raise
            await self.on.clock.sleep(poll_s)
            poll_s = min(1.4 * poll_s, _LONGEST_POLL_S)
            if not (self.rig.chromium.is_launching or (self.tab and self.tab.is_navigating)):
                left_s -= self.now - began

    async def front_tab(self) -> Tab | None:
        chromium = self.rig.chromium
        if not chromium.tabs:
            await chromium.find()
        if tab := await chromium.visible_tab(GLANCE_S):
            self.tab = tab
        return tab

    async def page(self) -> Frame:
        tab = await self.front_tab()
        if (tab and tab.has_crashed) or (tab is None and self.rig.chromium.has_gone):
            raise Died
        if tab is None:
            raise NotYet("No browser is open.")
        if tab.dialog:
            raise NotYet(f"The page waits on {tab.dialog}.")
        if tab.is_navigating:
            raise NotYet("The page is still loading.")
        return await Frame.of(tab, _ANSWER_S, self.on.terminal.mask)

    async def window(self, point: Point | None = None) -> Window | None:
        """The one with the keyboard, or that which a click at `point` would reach."""
        return next(iter(await self.ask("window", {"point": point}, list[Window])), None)

    async def send(self, cue: Cue) -> None:
        """The only way to the keyboard and the pointer."""
        if self.on.stop.is_set():
            raise Failure(INTERRUPTED)
        self.reached = "action"
        await self.ask("cue", cue, object)

    async def ask(self, name: str, arguments: object, expect: type[T]) -> T:
        """Not cancelled with its caller: the hands have to be told to stop, and to answer."""
        asked = asyncio.ensure_future(self.rig.hands.call(name, arguments, expect, stop=self.on.stop))
        self._asked = [asked]
        return await asyncio.shield(asked)

    async def until_hands_rest(self) -> None:
        await asyncio.gather(*self._asked, return_exceptions=True)

    def _is_upset(self) -> bool:
        tab = self.tab
        return tab is not None and (tab.has_crashed or bool(tab.dialog) or tab.link.closed.is_set())


def is_browser(window: Window | None) -> bool:
    return window is not None and "chrom" in window.application.lower()


def one_line(text: str) -> str:
    return " ".join(text.split())


def quoted(text: str, most: int = 200) -> str:
    return f'"{text[:most]}{"…" if len(text) > most else ""}"'
