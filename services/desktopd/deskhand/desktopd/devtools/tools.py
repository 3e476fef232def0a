"""The browser tools: open an address, read the page, list its controls."""

import asyncio
import json
from contextlib import suppress
from dataclasses import replace

from msgspec import Struct

from deskhand.desktopd.devtools.address import url_of
from deskhand.desktopd.devtools.chromium import Chromium
from deskhand.desktopd.devtools.controls import MOST_CONTROLS, PageControl, Placement, controls_in
from deskhand.desktopd.devtools.frame import Frame, Picked, View
from deskhand.desktopd.devtools.link import GONE, Crashed, Rejected, Unanswered
from deskhand.desktopd.devtools.tab import Tab
from deskhand.desktopd.devtools.watch import Watch
from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.hands.scale import Scale
from deskhand.events import actions
from deskhand.runtime.masking import Mask

PAGE_LENGTH = 12_000
ANSWER_S = 10.0
_START_S = 45.0
_RESPONSE_S = 30.0
_LOAD_S = 15.0
_VISIBILITY_S = 3.0
_MOST_FRAMES, _DEEPEST_FRAME = 10, 2


class _Navigated(Struct, rename="camel"):
    error_text: str = ""
    is_download: bool = False


class Tools:
    def __init__(self, chromium: Chromium, watch: Watch, scale: Scale) -> None:
        self._chromium, self._watch, self._scale = chromium, watch, scale

    async def perform(self, action: actions.BrowserAction, mask: Mask) -> str:
        if isinstance(action, actions.BrowserOpen):
            return await self._open(url_of(action.url))
        await self._require_running()
        frame, view = await self._loaded_page()
        frame = replace(frame, mask=mask)
        if isinstance(action, actions.BrowserText):
            return f"{_heading(frame.tab, view)}\n\n{await _text(frame, view, action.offset)}"
        return f"{_heading(frame.tab, view)}\n\n{await self._controls(frame, view)}"

    async def _open(self, url: str) -> str:
        await self._require_running(may_launch=True)
        tab = await self._visible_tab()
        navigated = await _navigate(tab, url)
        if navigated.is_download:
            return "That address is a file. The browser is saving it in ~/outputs."
        if navigated.error_text and tab.status < 400:
            with suppress(Rejected, Unanswered):  # A crash is told only after the failure that it causes.
                await (await Frame.of(tab, _VISIBILITY_S)).run("view", View)
            raise Failure(
                f"Cannot open {url[:200]}: {navigated.error_text}. "
                "Check the address, and that its server is running and may be reached from here."
            )
        frame, view = await self._loaded_page()
        status = f"\nThe server answered with HTTP status {tab.status}." if tab.status >= 400 else ""
        return _heading(frame.tab, view) + status

    async def _require_running(self, *, may_launch: bool = False) -> None:
        async for _ in self._chromium.polls(_START_S):
            await self._chromium.find()
            if self._chromium.tabs:
                return
            if not self._chromium.is_running:
                if not may_launch:
                    raise Crashed("The browser is not running, or has crashed. Start it with browser_open.")
                may_launch = False
                await self._chromium.launch()
        raise Failure("The browser does not answer. Take a screenshot; if it hangs, end it from the shell.")

    async def _visible_tab(self) -> Tab:
        if tab := await self._chromium.visible_tab(_VISIBILITY_S):
            return tab
        raise Crashed(GONE)

    async def _loaded_page(self) -> tuple[Frame, View]:
        with suppress(Rejected):  # A page that redirects by script goes while it is being read.
            return await self._page()
        return await self._page()

    async def _page(self) -> tuple[Frame, View]:
        if await self._watch.is_loading():
            await self._watch.until_loaded(_LOAD_S)
        frame = await Frame.of(await self._visible_tab(), ANSWER_S)
        return frame, await frame.run("view", View)

    async def _controls(self, frame: Frame, view: View) -> str:
        lines = [self._line(each) for each in await controls_in(frame, Placement.of(view))]
        listed, room = [], PAGE_LENGTH
        for line in lines[:MOST_CONTROLS]:
            if (room := room - len(line) - 1) >= 0:
                listed.append(line)
        legend = "Controls in view, with their middle and [left, top, right, bottom] in the screenshot:"
        notes = [] if len(listed) == len(lines) else ["More are in view than can be listed."]
        if elsewhere := await frame.run("countOutOfView", int):
            notes.append(f"{elsewhere} more out of view: scroll, then list them again.")
        return "\n".join([legend if listed else "No controls are in view.", *listed, *notes])

    def _line(self, control: PageControl) -> str:
        x, y, width, height = self._scale.box_to_picture(control.box)
        place = f"at ({x + width // 2}, {y + height // 2}) {[x, y, x + width, y + height]}"
        return " ".join([control.role, json.dumps(control.name, ensure_ascii=False), *control.states, place])


async def _navigate(tab: Tab, url: str) -> _Navigated:
    tab.revive()
    tab.status = 0
    tab.link.post(tab.channel, "Page.bringToFront")
    try:
        return await tab.call(tab.channel, "Page.navigate", {"url": url}, _Navigated, _RESPONSE_S)
    except Rejected:
        raise Failure(f"Cannot open {url[:200]!r}: it is not a valid address.") from None
    except asyncio.CancelledError:  # A fence: the page must not arrive later, under a person's hands.
        tab.link.post(tab.channel, "Page.stopLoading")
        raise
    except Unanswered:
        tab.link.post(tab.channel, "Page.stopLoading")
        raise Failure(
            f"Cannot open {url[:200]}: no answer in {_RESPONSE_S:.0f} s. "
            "Its server is slow, or the tab hangs. Try again, or close the tab with ctrl+w first."
        ) from None


def _heading(tab: Tab, view: View) -> str:
    note = "\nThe page is still loading." if tab.is_navigating else ""
    return f"Title: {view.title}\nAddress: {view.url}{note}"


async def _text(frame: Frame, view: View, offset: int) -> str:
    if view.is_pdf:
        return "This is a PDF, whose text the browser does not give. Download it and read it in the shell."
    text, end = frame.mask.text(await text_with_frames(frame)), offset + PAGE_LENGTH
    if offset and offset >= len(text):
        raise Failure(f"The page has only {len(text)} characters. Give a smaller offset.")
    if end < len(text):
        return (
            f"{text[offset:end]}\n\n[Characters {offset} to {end} of {len(text)}. Go on with offset {end}.]"
        )
    return text[offset:] or "The page has no text."


async def text_with_frames(frame: Frame, depth: int = _DEEPEST_FRAME) -> str:
    parts = [await frame.run("text", str)]
    inner = await frame.run("pickFrames", list[Picked]) if depth else []
    for index, _ in enumerate(inner[:_MOST_FRAMES]):
        with suppress(Rejected):
            parts.append(await text_with_frames(await frame.inner(index), depth - 1))
    return "\n\n".join(filter(None, parts))
