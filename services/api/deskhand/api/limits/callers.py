"""The limits that depend on who asks. They apply between `Access` and the routes."""

import asyncio
import copy
import re
from contextlib import ExitStack
from typing import Any

from litestar.types import ASGIApp, Receive, Scope, Send
from litestar.utils.scope.state import CONNECTION_STATE_KEY

from deskhand.api.access import caller_in
from deskhand.api.limits.bodies import Bodies
from deskhand.api.limits.rates import Rates
from deskhand.api.limits.refusal import PastLimit
from deskhand.api.limits.shares import Shares
from deskhand.runtime import metrics
from deskhand.runtime.draining import DRAIN
from deskhand.runtime.settings import Settings, variable

_STREAM = re.compile(r"/api/v1/(tasks|computers)/[^/]+/(stream|terminal)/?|/mcp/?")
_END: Any = {"type": "http.response.body", "body": b"", "more_body": False}


class CallerLimits:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._rates, self._bodies = app, Rates(settings.requests_per_s), Bodies()
        self._streams = Shares(settings.streams_per_caller, settings.streams)
        self._count_streams()

    def around(self, app: ASGIApp) -> "CallerLimits":
        """The same allowances, before another application."""
        other = copy.copy(self)
        other._app = app
        return other

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Those who have not signed in are told apart by their addresses.
        who = caller_in(scope).actor or f"at {(scope['client'] or [''])[0]}"
        is_socket = "method" not in scope
        with ExitStack() as held:
            try:
                if scope["path"] != "/healthz":
                    self._rates.take(who)
                if is_socket or (_STREAM.fullmatch(scope["path"]) and scope.get("method") == "GET"):
                    self._open_stream(who, held)
                if not is_socket:
                    receive = await self._bodies.read(scope, receive, who, held)
            except PastLimit as refusal:
                await refusal.answer(scope, send)
            else:
                # A connection that stays open keeps its last scope, where Litestar has put the body.
                held.callback(scope["state"].pop, CONNECTION_STATE_KEY, None)
                await self._serve(scope, receive, send, held)

    def _open_stream(self, who: str, held: ExitStack) -> None:
        streams = self._streams
        if not streams.is_within_share(who):
            fix = f"Close some, or raise {variable('streams_per_caller')}."
            raise PastLimit(429, f"You have {streams.each} streams and sockets open. {fix}", 3)
        if not streams.has_room(who):
            fix = f"Try again, or raise {variable('streams')}."
            raise PastLimit(429, f"This gateway has {streams.in_all} streams and sockets open. {fix}", 3)
        held.callback(self._count_streams)
        held.enter_context(streams.holding(who))
        self._count_streams()

    def _count_streams(self) -> None:
        metrics.STREAMS.record(self._streams.held)

    async def _serve(self, scope: Scope, receive: Receive, send: Send, held: ExitStack) -> None:
        """An event stream ends when the gateway drains, and its reader connects again to another."""
        ending = asyncio.timeout(None)

        async def pass_on(message: Any) -> None:
            await send(message)
            if any(b"text/event-stream" in value for _, value in message.get("headers") or ()):
                held.enter_context(DRAIN.calling(lambda: ending.reschedule(0)))

        try:
            async with ending:
                await self._app(scope, receive, pass_on)
        except TimeoutError:
            if not ending.expired():
                raise
            await send(_END)
