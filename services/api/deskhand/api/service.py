import asyncio
import socket
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial

import structlog
import uvicorn
from litestar.types import ASGIApp

from deskhand.api.access import Access
from deskhand.api.app import create_app
from deskhand.api.credentials import Credentials
from deskhand.api.limits.callers import CallerLimits
from deskhand.api.limits.connections import BESIDE_STREAMS, LimitedProtocol, allow_open_files, at_most
from deskhand.api.limits.front import MAX_HEADER_BYTES, Front
from deskhand.api.live.passes import Passes
from deskhand.api.live.previews import Previews
from deskhand.api.proxies import Forwarded
from deskhand.api.ui.page import WebPage
from deskhand.bus.rights import RightsNews
from deskhand.runtime.draining import DRAIN
from deskhand.runtime.errors import SetupError
from deskhand.runtime.kept import owner_token
from deskhand.runtime.settings import Settings
from deskhand.runtime.stopping import stop
from deskhand.store.heartbeats import keep_beating
from deskhand.worker.tasks import open_tasks

_LAST_CHANCE_S = 1.0

log = structlog.get_logger()


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self._leaving = asyncio.Event()

    async def main_loop(self) -> None:
        """Uvicorn's own wakes ten times a second. One tick a second keeps the Date header right."""
        while not await self.on_tick(0):
            with suppress(TimeoutError):
                await asyncio.wait_for(self._leaving.wait(), 1)

    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        return nullcontext()  # They cancel `serve`, as in every other service.

    async def serve_until_drained(self, listener: socket.socket) -> None:
        """Once it should exit it stops listening, closes its sockets, and finishes the requests in flight."""
        serving = asyncio.create_task(self.serve([listener]))
        try:
            with DRAIN.holding(), DRAIN.calling(self._leave):
                await asyncio.shield(serving)
        finally:
            self._leave()
            await asyncio.wait([serving], timeout=_LAST_CHANCE_S)
            await stop(serving, *self.server_state.tasks)

    def _leave(self) -> None:
        self.should_exit = True
        self._leaving.set()


async def serve(settings: Settings) -> None:
    allow_open_files()
    listener = _listen(settings.host, settings.port, "DESKHAND_PORT")
    preview_listener = _listen(settings.host, settings.preview_port or 0, "DESKHAND_PREVIEW_PORT")
    desktop_listener = None
    if settings.bytebot and settings.bytebot_desktop_port:
        desktop_listener = _listen(
            settings.host, settings.bytebot_desktop_port, "DESKHAND_BYTEBOT_DESKTOP_PORT"
        )
    token = owner_token(settings)
    passes = Passes(settings.preview_url or f"http://localhost:{preview_listener.getsockname()[1]}", token)
    async with open_tasks(settings, actor="owner", patient=False) as tasks, asyncio.TaskGroup() as group:
        credentials, news = Credentials(tasks.database, token), RightsNews(tasks.bus)
        await news.listen()
        # A port that is picked free changes at a restart, and an open page keeps its policy.
        is_fixed = settings.preview_url or settings.preview_port
        page = WebPage(passes.origins if is_fixed else "http://*.localhost:*")
        routes = CallerLimits(create_app(tasks, settings, passes, credentials, news), settings)
        app: ASGIApp = Front(Forwarded(Access(routes, page, settings, credentials, news), settings))
        if settings.bytebot:
            from deskhand.api.bytebot.mounting import Mount  # Slow to import.

            bytebot = Mount(tasks, settings, credentials, news, page, routes)
            app = bytebot.beside(app)
            if desktop_listener:
                second = _Server(_configuration(bytebot.desktop(), settings))
                group.create_task(second.serve_until_drained(desktop_listener))
        server = _Server(_configuration(app, settings))
        serve_preview = at_most(settings.streams, Previews(tasks, passes, news).serve)
        previews = await asyncio.start_server(serve_preview, sock=preview_listener)
        group.create_task(keep_beating(tasks.database, "api"))
        log.info("started", url=settings.server_url)
        try:
            await server.serve_until_drained(listener)
        finally:
            previews.close()


def _configuration(app: ASGIApp, settings: Settings) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        lifespan="off",
        proxy_headers=False,
        http=partial(LimitedProtocol, most=settings.streams + BESIDE_STREAMS),  # type: ignore[arg-type]
        h11_max_incomplete_event_size=2 * MAX_HEADER_BYTES,  # Short of this, `Front` says what is wrong.
        ws="websockets-sansio",
        ws_max_size=2**21,
        ws_per_message_deflate=False,  # VNC compresses its own pictures.
        log_config=None,
    )


def _listen(host: str, port: int, variable: str) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SetupError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. "
            f"Stop what uses it, or change {variable} or DESKHAND_HOST."
        ) from None
