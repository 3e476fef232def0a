"""One tab, and what its events say about it."""

import asyncio
import time
from collections.abc import Callable
from typing import Any, TypeVar

from msgspec import Struct, field

from deskhand.desktopd.devtools.link import Crashed, Link, Message, Unanswered, decoded
from deskhand.desktopd.devtools.loading import Loading
from deskhand.desktopd.devtools.sending import Sending
from deskhand.desktopd.guest.wire import Failure

T = TypeVar("T")

_CRASHED = "The page has crashed. Load it again with browser_open."
_HUNG = (
    "The page does not answer: it hangs, is still loading, or waits behind a dialog. "
    "Take a screenshot; ctrl+w closes its tab."
)
_SILENCE_S = 2.0
_KEEP_NO_BODIES: dict[str, object] = {
    "maxTotalBufferSize": 0,
    "maxResourceBufferSize": 0,
    "maxPostDataSize": 4096,
}


class _Detail(Struct, rename="camel"):
    """The request, response or frame that an event is about."""

    id: str = ""
    url: str = ""
    method: str = "GET"
    post_data: str = ""
    mime_type: str = ""
    status: int = 0


class _Event(Struct, rename="camel"):
    frame_id: str = ""
    request_id: str = ""
    loader_id: str = ""
    type: str = ""
    message: str = ""
    request: _Detail = field(default_factory=_Detail)
    response: _Detail = field(default_factory=_Detail)
    frame: _Detail = field(default_factory=_Detail)


class Tab:
    def __init__(self, link: Link, channel: str, frame_id: str) -> None:
        self.link, self.channel, self.frame_id = link, channel, frame_id
        self.loading, self.sending = Loading(), Sending()
        self.status = 0  # Of the last page's HTTP response.
        self.dialog: str | None = None
        self.dialog_message = ""  # Of the last one.
        self.has_crashed = False
        self.was_hidden = False
        self.frame_channels: dict[str, str] = {}  # For frames from other sites, which have their own process.
        self.overhear: Callable[[Message], None] | None = None
        self._is_blocked = asyncio.Event()
        self._silent_since: float | None = time.monotonic()
        self._follow()

    @property
    def is_busy(self) -> bool:
        return self._can_load and self.loading.is_busy(time.monotonic())

    @property
    def is_navigating(self) -> bool:
        return self._can_load and self.loading.navigating_since is not None

    @property
    def _can_load(self) -> bool:
        """A dialog that was open before the tab was found is never announced: the tab just says nothing."""
        is_mute = self._silent_since is not None and time.monotonic() - self._silent_since > _SILENCE_S
        return not (is_mute or self._is_blocked.is_set())

    async def call(
        self, channel: str | None, method: str, params: dict[str, object], expect: type[T], limit_s: float
    ) -> T:
        self.require_usable()
        try:
            return await self.link.call(channel, method, params, expect, limit_s, self._is_blocked)
        except Unanswered:
            self.require_usable()
            raise Unanswered(_HUNG) from None

    def require_usable(self) -> None:
        if self.has_crashed:
            raise Crashed(_CRASHED)
        if self.dialog is not None:
            raise Failure(f"The page waits on {self.dialog}. Take a screenshot, and answer it on the screen.")

    def revive(self) -> None:
        self.has_crashed = False
        self._note_block()

    def hear(self, message: Message) -> None:
        event, now = decoded(message.params, _Event), time.monotonic()
        if self.overhear:
            self.overhear(message)
        if message.method.startswith("Network."):
            self._hear_network(message.method, event, now)
        else:
            self._silent_since = None
            self._hear_page(message.method, event, now)
            self._note_block()

    def _hear_page(self, method: str, event: _Event, now: float) -> None:
        is_whole_page = self.frame_id in (event.frame_id, event.frame.id)
        match method:
            case "Page.frameStartedLoading" if is_whole_page:
                self.loading.begin_navigation(now)
            case "Page.frameNavigated" if is_whole_page:
                self.loading.replace_page(now)
                self.frame_channels.clear()
            case "Page.frameStoppedLoading" if is_whole_page:
                self.loading.end_navigation(now)
            case "Page.domContentEventFired":
                self.loading.end_navigation(now)
            case "Page.javascriptDialogOpening":
                self.dialog = f"a dialog ({event.type}) that says {event.message[:300]!r}"
                self.dialog_message = event.message[:2000]
            case "Page.javascriptDialogClosed":
                self.dialog = None
            case "Inspector.targetCrashed":
                self.has_crashed, self.dialog, self.loading = True, None, Loading()
            case "Inspector.targetReloadedAfterCrash":
                self.has_crashed = False

    def _hear_network(self, method: str, event: _Event, now: float) -> None:
        match method:
            # A worker's script has no loader, and its end is reported to the worker alone.
            case "Network.requestWillBeSent" if event.loader_id:
                request = event.request
                self.loading.begin_request(now, event.request_id, event.type, request.url, request.post_data)
                self.sending.hear(now, request.method, event.type, request.url, request.post_data)
            case "Network.responseReceived":
                if event.type == "Document" and event.frame_id == self.frame_id:
                    self.status = event.response.status
                # The same goes for a document that moves to another process; a stream has no end.
                if event.type == "Document" or event.response.mime_type == "text/event-stream":
                    self.loading.end_request(now, event.request_id)
            case "Network.loadingFinished" | "Network.loadingFailed":
                self.loading.end_request(now, event.request_id)

    def _note_block(self) -> None:
        if self.has_crashed or self.dialog is not None:
            self._is_blocked.set()
        else:
            self._is_blocked.clear()

    def _follow(self) -> None:
        """It may have begun to load before it was found, so it counts as loading until it says otherwise."""
        found_at = time.monotonic()
        self.loading.begin_navigation(found_at)

        def on_reply(reply: Message) -> None:
            said = decoded(reply.result, dict[str, dict[str, Any]]).get("result", {})
            if self.loading.navigating_since == found_at and said.get("value") != "loading":
                self.loading.end_navigation(time.monotonic())

        def on_sign_of_life(_: Message) -> None:
            self._silent_since = None

        self.link.post(self.channel, "Page.getFrameTree", {}, on_sign_of_life)
        self.link.post(self.channel, "Inspector.enable")
        self.link.post(self.channel, "Page.enable")
        self.link.post(self.channel, "Network.enable", _KEEP_NO_BODIES)
        self.link.post(self.channel, "Runtime.evaluate", {"expression": "document.readyState"}, on_reply)
