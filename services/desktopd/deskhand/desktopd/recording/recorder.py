"""Makes the trace of an input from what the page and the windows show before and after it."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from dataclasses import replace as with_changes

from msgspec.structs import replace

from deskhand.desktopd.desktop import Lost
from deskhand.desktopd.devtools.chromium import Chromium
from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.hands.scale import Scale
from deskhand.desktopd.line import Line
from deskhand.desktopd.play.stage import is_browser
from deskhand.desktopd.recording.reading import Noted, Page, Reader
from deskhand.desktopd.recording.withheld import Withheld
from deskhand.desktopd.results import Result
from deskhand.events.actions import Point
from deskhand.events.values import Control, PageSeen, Trace, Window
from deskhand.runtime.masking import Mask

_FIRST_LINES, _LAST_LINES = 15, 5  # A notice is often added at the end of a page.
_LINE_LENGTH, _URL_LENGTH, _VALUE_LENGTH = 120, 500, 200


@dataclass
class Begun:
    """How things stood before an input."""

    page: Page | None = None
    sent: bool = False
    under: Noted | None = None  # The pointer.
    fields: list[Noted | None] = field(default_factory=list)


class Recorder:
    def __init__(self, chromium: Chromium, hands: Line, scale: Scale) -> None:
        self._chromium, self._hands, self._scale = chromium, hands, scale
        self.reader, self.withheld = Reader(chromium), Withheld()
        self._lines: set[str] = set()
        self._ended_on: Page | None = None
        self._last: tuple[PageSeen | None, Window | None] = None, None

    async def begin(self, point: Point | None, mask: Mask, *, follows_end: bool = False) -> Begun:
        """`point` is in the screen's pixels. With none, the input is the keyboard's."""
        page = (self._ended_on if follows_end else None) or await self.reader.page(mask)
        noted = await self.reader.control(page, point) if page else None
        for tab in self._chromium.tabs:
            tab.sending.begin_input()
        return Begun(page, self._take_sent(), noted if point else None, [] if point else [noted])

    async def end(self, begun: Begun, result: Result, mask: Mask) -> Result:
        """`result`, with its control and its trace."""
        # Another program's window may lie over the page.
        if not is_browser(result.window):
            begun = Begun(None, begun.sent, None, [None] * len(begun.fields))
        # What was typed before a tab or a newline has been read then: Enter may have emptied the field.
        ended = (self._ended(each, each is begun.fields[-1]) for each in begun.fields)
        (page, window), under, fields = await asyncio.gather(
            self._front(mask), self._ended(begun.under, True), asyncio.gather(*ended)
        )
        before, after = self._seen(begun.page, mask), self._seen(page, mask)
        self._last = after and replace(after, appeared=()), window
        self._ended_on = page
        controls = tuple(self._control(each, mask) for each in fields)
        trace = Trace(before, after, window, controls, self._take_sent(), begun.sent)
        return replace(result, control=self._control(under, mask), trace=trace)

    async def news(self, mask: Mask, *, always: bool = False) -> Trace | None:
        """What has come since the last trace."""
        page, window = await self._front(mask)
        after, sent = self._seen(page, mask), self._take_sent()
        last, self._last = self._last, (after and replace(after, appeared=()), window)
        return Trace(None, after, window, sent=sent) if always or sent or (after, window) != last else None

    async def window(self, point: Point | None = None) -> Window | None:
        """The one under `point`, or else the one in front."""
        with suppress(Failure, Lost):
            found = await self._hands.call("note_window", {"point": point}, Window | None)  # type: ignore[arg-type]
            window: Window | None = found
            return window and replace(window, title=self.withheld.unless_in(window.title))
        return None

    async def _front(self, mask: Mask) -> tuple[Page | None, Window | None]:
        page, window = await asyncio.gather(self.reader.page(mask), self.window())
        return page if is_browser(window) else None, window

    async def _ended(self, noted: Noted | None, is_last: bool) -> Noted | None:
        if noted is None or not noted.kind or (noted.kind == "text" and not is_last):
            return noted
        return await self.reader.again(noted) or (with_changes(noted, holds=None) if is_last else noted)

    def _take_sent(self) -> bool:
        return sum(tab.sending.take() for tab in self._chromium.tabs) > 0  # Each must be asked.

    def _seen(self, page: Page | None, mask: Mask) -> PageSeen | None:
        if page is None:
            return None
        lines = dict.fromkeys(" ".join(line.split()) for line in mask.text(page.text).splitlines())
        hide, dialog = self.withheld.unless_in, next(filter(None, lines), "") if page.is_dialog else ""
        new = [line for line in lines if line and line not in self._lines]
        self._lines = set(lines) | (self._lines if page.is_dialog else set())
        new = new[:_FIRST_LINES] + new[_FIRST_LINES:][-_LAST_LINES:]
        appeared = tuple(line[:_LINE_LENGTH] for line in new if hide(line))
        url, title = (mask.text(hide(each)) for each in (page.view.url, page.view.title))
        return PageSeen(url[:_URL_LENGTH], title[:_LINE_LENGTH], appeared, hide(dialog)[:_LINE_LENGTH])

    def _control(self, noted: Noted | None, mask: Mask) -> Control | None:
        if noted is None:
            return None
        seen, holds = noted.control, noted.holds
        if holds is not None and noted.kind != "box":
            holds = None if self.withheld.occurs_in(holds) else mask.text(holds)[:_VALUE_LENGTH]
        box, near = self._scale.box_to_picture(seen.box), self.withheld.unless_in(seen.near)
        return Control(seen.role, seen.name, box, near, seen.handle, noted.namesakes, noted.kind, holds)
