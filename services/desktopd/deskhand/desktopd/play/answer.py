"""Whether the page or the screen has answered an action, and has finished doing so."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from msgspec import Struct, field

from deskhand.desktopd.devtools.link import Message, Rejected, decoded
from deskhand.desktopd.play.aiming import Aim, matches_of
from deskhand.desktopd.play.elements import Scope, with_keyboard
from deskhand.desktopd.play.stage import NotYet, Stage, is_browser, one_line
from deskhand.events.values import Window, is_terminal

_REACTION_S = 0.5  # For an action that need have none.
_QUIET_S = 0.1
_RESTLESS_S = 2.0  # A page or a screen that never stops is not waited for any longer.
_PROMPTED_S = 2.0
_LONG_POLL_S = 5.0


class _News(Struct):
    quiet_s: float | None  # None until something has changed.
    rewritten: bool


class _Detail(Struct):
    method: str = "GET"
    url: str = ""
    status: int = 0


class _Event(Struct, rename="camel"):
    request_id: str = ""
    type: str = ""
    document_url: str = field(default="", name="documentURL")
    canceled: bool = False
    request: _Detail | None = None
    response: _Detail | None = None


class Answer:
    def __init__(self, stage: Stage, aim: Aim | None, window: Window | None) -> None:
        self._stage, self._aim, self._window = stage, aim, window
        self._scope: Scope | None = None
        self._tabs = stage.rig.chromium.tabs
        self._busy_terminals: set[int] | None = None
        self._acted_at: float | None = None
        self._reacted_at: float | None = None
        self._pending: dict[str, bool] = {}  # Each request since the action, and whether it writes.
        self._telling: set[str] = set()  # The writes whose fate is that of the step.
        self._refusal, self._was_accepted = "", False
        self._has_asked = self._has_written = self._has_moved_on = False

    @property
    def _waited_s(self) -> float:
        return 0 if self._acted_at is None else self._stage.now - self._acted_at

    async def begin(self) -> None:
        stage, element = self._stage, self._aim and self._aim.element
        if element:
            self._scope = element.scope
        elif is_browser(self._window):
            with suppress(NotYet):  # Behind a dialog, only the screen can tell.
                page = await stage.page()
                focused = await with_keyboard(page)
                self._scope = focused.scope if focused else Scope(page)
        if self._scope:
            texts = [one_line(sign.text) for sign in stage.play.step.check if sign.text]
            await self._scope.run("watch", bool, element.key if element else "", texts)
        if is_terminal(self._window):
            self._busy_terminals = await self._terminals_at_work()
        await stage.ask("note_screen", {}, object)

    @contextmanager
    def listening(self) -> Iterator[None]:
        tabs = self._tabs if is_browser(self._window) else []
        for tab in tabs:
            tab.overhear = self._hear
        try:
            yield
        finally:
            for tab in tabs:
                tab.overhear = None

    def note_acted(self) -> None:
        self._acted_at = self._stage.now

    async def require_own(self) -> None:
        """For a check that held before the action: what shows must be the answer to this one."""
        self._require_sent(float("inf"))
        news, commits = await self._news(), self._stage.play.step.commits
        is_about_page = self._scope is not None and any(sign.text for sign in self._stage.play.step.check)
        if is_about_page and commits and not (self._has_moved_on or self._has_written or news.rewritten):
            raise NotYet(
                "What the check looks for was there before, and the page has not answered this step."
            )
        await self.require_finished(must_react=commits)

    async def require_delivered(self) -> None:
        """A page may say that it has saved before it has, and the next row would cut it short."""
        if self._stage.play.step.commits:
            self._require_sent(_LONG_POLL_S)
        await self._require_prompt()

    def require_accepted(self) -> None:
        """A page may show nothing, or its usual thanks, when its server has said no."""
        if self._refusal and not self._was_accepted:
            raise NotYet(f"The page sent a request, and {self._refusal}.")

    async def require_finished(self, *, must_react: bool) -> None:
        stage = self._stage
        if stage.dialog:
            return
        tab = await stage.front_tab() if is_browser(self._window) else None
        if tab and (tab.is_navigating or (tab.is_busy and self._waited_s < _LONG_POLL_S)):
            raise NotYet("The page is still loading.")
        if self._reacted_at is None and await self._has_reacted():
            self._reacted_at = stage.now
        if self._reacted_at is None and (must_react or self._waited_s < _REACTION_S):
            raise NotYet("It was done, but nothing changed in answer to it.")
        self._require_sent(float("inf") if stage.play.step.commits else _LONG_POLL_S)
        await self._require_prompt()
        if self._aim and self._aim.element:
            quiet_s = (await self._news()).quiet_s
            if quiet_s is not None and quiet_s < _QUIET_S and self._waited_s < _RESTLESS_S:
                raise NotYet("The page is still changing.")
        else:
            await stage.ask("await_quiet", {}, object)
            await self._require_prompt()

    async def _has_reacted(self) -> bool:
        stage, aim = self._stage, self._aim
        if self._has_asked or self._has_moved_on or (await self._news()).quiet_s is not None:
            return True
        window = await stage.window()
        if stage.rig.chromium.tabs != self._tabs or (
            window and self._window and window.box != self._window.box
        ):
            return True
        if aim and aim.element and stage.play.step.commits:
            return False  # On the screen, a new focus ring would pass for an answer.
        is_click = aim is not None and stage.play.step.do.endswith("click")
        if await stage.ask("has_changed", {"outside": aim.box if aim and is_click else None}, bool):
            return True
        target = stage.play.step.target
        return target is not None and not target.role and not await matches_of(stage, target)

    async def _news(self) -> _News:
        if self._scope and not self._has_moved_on and not self._stage.dialog:
            try:
                return await self._scope.run("news", _News)
            except Rejected:  # The document that was watched has gone.
                self._has_moved_on = True
        return _News(None, rewritten=False)

    def _require_sent(self, limit_s: float) -> None:
        if any(self._pending.values()) and self._waited_s < limit_s:
            raise NotYet("The page has sent a request, and its server has not answered.")

    async def _require_prompt(self) -> None:
        if self._busy_terminals is None or not await self._terminals_at_work() - self._busy_terminals:
            return
        if is_terminal(await self._stage.window()):  # Or else the command is the window in front.
            raise NotYet("The command in the terminal is still running.")

    async def _terminals_at_work(self) -> set[int]:
        return await self._stage.on.guest.call("terminals_at_work", {}, set[int])

    def _note_fate(self, method: str, event: _Event) -> None:
        if event.request_id not in self._telling:
            return
        if event.response and event.response.status < 400:
            self._was_accepted = True
        elif event.response:
            self._refusal = f"its server answered with HTTP status {event.response.status}"
        elif method == "Network.loadingFailed" and not event.canceled:
            self._refusal = self._refusal or "it got no answer"

    def _hear(self, message: Message) -> None:
        with suppress(Rejected):
            event = decoded(message.params, _Event)
            self._note_fate(message.method, event)
            if message.method == "Page.frameNavigated" and "parentId" not in message.params.get("frame", {}):
                self._has_moved_on = True
                self._pending.clear()
            elif event.request and event.type in ("Document", "XHR", "Fetch"):
                if self._waited_s < _PROMPTED_S:
                    writes = event.request.method not in ("GET", "HEAD") or event.type == "Document"
                    self._pending[event.request_id] = writes
                    self._has_asked |= writes or not self._stage.play.step.commits
                    # Beside a check, a counter of visits on another site does not decide.
                    is_own = urlsplit(event.request.url).hostname == urlsplit(event.document_url).hostname
                    if writes and (is_own or not self._stage.play.step.check):
                        self._telling.add(event.request_id)
            elif event.response:
                self._has_written |= (
                    self._pending.pop(event.request_id, False) and event.response.status < 400
                )
            elif message.method == "Network.loadingFailed":
                self._pending.pop(event.request_id, None)
