"""Finds the sandbox's browser, whoever started it, and follows its tabs."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress

from msgspec import Struct

from deskhand.desktopd.clock import Clock
from deskhand.desktopd.devtools.frame import Frame, View
from deskhand.desktopd.devtools.link import Link, Message, decoded
from deskhand.desktopd.devtools.tab import Tab
from deskhand.desktopd.door import Door
from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.line import Line

GLANCE_S = 0.5  # For what is only nice to know: a hung page must not hold up the hands.
_LAUNCH_S = 10.0
_CLOSE_S = 8.0
_POLL_S = 0.02
_LONGEST_POLL_S = 2.0


class _Found(Struct):
    launches: int
    port: int = 0
    path: str = ""


class _Target(Struct, rename="camel"):
    target_id: str
    type: str
    url: str


class _Attachment(Struct, rename={"channel": "sessionId", "target": "targetInfo"}):
    channel: str
    target: _Target | None = None


class Chromium:
    def __init__(self, clock: Clock, guest: Line, door: Door) -> None:
        self._clock, self._guest, self._door = clock, guest, door
        self._link: Link | None = None
        self._tabs: dict[str, Tab] = {}
        self._finding = asyncio.Lock()
        self._launching_since: float | None = None
        self.is_running = False

    @property
    def link(self) -> Link | None:
        return self._link if self._link and not self._link.closed.is_set() else None

    @property
    def tabs(self) -> list[Tab]:
        """The newest first."""
        return list(reversed(self._tabs.values())) if self.link else []

    @property
    def has_gone(self) -> bool:
        """As of the last `find`: one has run on this desktop, and none does now."""
        return self._link is not None and not self.is_running

    @property
    def is_launching(self) -> bool:
        return self._launching_since is not None and time.monotonic() - self._launching_since < _LAUNCH_S

    async def find(self) -> None:
        async with self._finding:
            found = await self._guest.call("find_browser", {}, _Found)
            self.is_running = found.launches > 0
            if not self.is_running:
                self.disconnect()
            elif found.port and not self.link:
                with suppress(Failure):  # The port may be that of a browser which crashed.
                    await self._connect(found)
            if self.is_running and (found.launches > 1 or not self.tabs):
                self._launching_since = self._launching_since or time.monotonic()
            else:
                self._launching_since = None

    async def launch(self) -> None:
        await self._guest.call("start_browser", {}, object)
        self._launching_since = None

    async def visible_tab(self, limit_s: float) -> Tab | None:
        """Of several windows, the one with the focus. A tab that cannot say is taken if no other shows."""
        tabs = self.tabs
        if len(tabs) == 1:
            tabs[0].was_hidden = False
            return tabs[0]
        asked = [asyncio.create_task(_focus_of(tab, limit_s)) for tab in tabs]
        try:
            for answer in asyncio.as_completed(asked):
                tab, view = await answer
                if view and view.is_visible and view.has_focus:
                    return tab
        finally:
            for each in asked:
                each.cancel()
        views = [each.result() for each in asked]
        visible = [tab for tab, view in views if view and view.is_visible]
        silent = sorted((tab for tab, view in views if view is None), key=lambda tab: tab.was_hidden)
        return next(iter([*(tab for tab in tabs if tab.dialog), *visible, *silent, *tabs]), None)

    async def polls(self, limit_s: float) -> AsyncIterator[None]:
        """Until `limit_s` has passed, of which a freeze uses up little."""
        while limit_s > 0:
            began = time.monotonic()
            yield
            await self._clock.sleep(_POLL_S)
            limit_s -= min(time.monotonic() - began, _LONGEST_POLL_S)

    async def quit(self) -> None:
        """Cookies reach the disk only every half minute, and at a proper exit."""
        told = None
        async for _ in self.polls(_CLOSE_S):
            await self.find()
            if not self.is_running:
                return
            if self.link and self.link is not told:
                told = self.link
                told.post(None, "Browser.close")

    def disconnect(self) -> None:
        if self._link:
            self._link.close()

    async def _connect(self, found: _Found) -> None:
        link = await Link.over(await self._door.dial(found.port), found.path, self._clock, 2 * GLANCE_S)
        self._link, self._tabs, link.on_event = link, {}, self._hear
        pages = {
            "autoAttach": True,
            "waitForDebuggerOnStart": False,
            "flatten": True,
            "filter": [{"type": "page"}],
        }
        await link.call(None, "Target.setAutoAttach", pages, object, 2 * GLANCE_S)

    def _hear(self, message: Message) -> None:
        if message.method == "Target.attachedToTarget" and self._link:
            attached = decoded(message.params, _Attachment)
            if (
                (target := attached.target)
                and target.type == "page"
                and not target.url.startswith("devtools:")
            ):
                self._tabs[attached.channel] = Tab(self._link, attached.channel, target.target_id)
            # A pop-up waits for this, though it was asked not to.
            self._link.post(attached.channel, "Runtime.runIfWaitingForDebugger")
        elif message.method == "Target.detachedFromTarget":
            self._tabs.pop(decoded(message.params, _Attachment).channel, None)
        elif message.method and (tab := self._tabs.get(message.channel or "")):
            tab.hear(message)


async def _focus_of(tab: Tab, limit_s: float) -> tuple[Tab, View | None]:
    try:
        view = await (await Frame.of(tab, limit_s)).run("view", View)
    except Failure:
        return tab, None
    tab.was_hidden = not view.is_visible
    return tab, view
