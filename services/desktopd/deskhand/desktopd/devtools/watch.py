"""What the browser adds to the hands' work: whether a page is loading."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from deskhand.desktopd.devtools.chromium import GLANCE_S, Chromium
from deskhand.desktopd.devtools.frame import Frame
from deskhand.desktopd.devtools.tab import Tab
from deskhand.desktopd.guest.wire import Failure

_PAINT_S = 2.0


class Watch:
    """It never fails: a browser that is absent, hung or crashed is loading nothing."""

    def __init__(self, chromium: Chromium) -> None:
        self._chromium = chromium
        self._front: Tab | None = None

    @property
    def is_navigating(self) -> bool:
        """Of the tab that was visible at the last `is_loading`."""
        return any(tab.is_navigating for tab in self._chromium.tabs if tab is self._front)

    async def connect(self) -> None:
        if not self._chromium.link:
            await self._chromium.find()

    @contextmanager
    def during_input(self) -> Iterator[None]:
        """What a page requests meanwhile, or soon after, is taken as its answer to the input."""
        tabs = self._chromium.tabs
        for tab in tabs:
            tab.loading.begin_input()
        try:
            yield
        finally:
            for tab in tabs:
                tab.loading.end_input(time.monotonic())

    async def is_loading(self) -> bool:
        await self._chromium.find()
        if not self._chromium.is_launching and (tab := await self._chromium.visible_tab(GLANCE_S)):
            self._front, tab.was_hidden = tab, False
            if not tab.is_busy:
                with suppress(Failure):  # By the time it answers, it has reported all that it began.
                    await Frame.of(tab, GLANCE_S)
        return self._is_busy()

    async def until_loaded(self, limit_s: float) -> None:
        async for _ in self._chromium.polls(limit_s):
            if self._chromium.is_launching:
                await self._chromium.find()
            if not self._is_busy():
                break
        with suppress(Failure):
            tab = await self._chromium.visible_tab(GLANCE_S)
            if tab and not tab.is_navigating and not tab.was_hidden:
                await (await Frame.of(tab, _PAINT_S)).run("painted", bool)

    def _is_busy(self) -> bool:
        tabs = self._chromium.tabs
        return self._chromium.is_launching or any(tab.is_busy and not tab.was_hidden for tab in tabs)
