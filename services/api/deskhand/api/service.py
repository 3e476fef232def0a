import asyncio
import socket
from contextlib import AbstractContextManager, nullcontext

import structlog
import uvicorn

from deskhand.api.access import Access
from deskhand.api.app import create_app
from deskhand.api.credentials import Credentials
from deskhand.api.live.passes import Passes
from deskhand.api.live.previews import Previews
from deskhand.api.proxies import Forwarded
from deskhand.api.ui.page import WebPage
from deskhand.bus.rights import RightsNews
from deskhand.runtime.errors import SetupError
from deskhand.runtime.kept import owner_token
from deskhand.runtime.settings import Settings
from deskhand.store.heartbeats import keep_beating
from deskhand.worker.tasks import open_tasks

log = structlog.get_logger()


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        return nullcontext()  # They cancel `serve`, as in every other service.


async def serve(settings: Settings) -> None:
    listener = _listen(settings.host, settings.port, "DESKHAND_PORT")
    preview_listener = _listen(settings.host, settings.preview_port or 0, "DESKHAND_PREVIEW_PORT")
    token = owner_token(settings)
    passes = Passes(settings.preview_url or f"http://localhost:{preview_listener.getsockname()[1]}", token)
    async with open_tasks(settings, actor="owner", patient=False) as tasks, asyncio.TaskGroup() as group:
        credentials, news = Credentials(tasks.database, token), RightsNews(tasks.bus)
        await news.listen()
        # A port that is picked free changes at a restart, and an open page keeps its policy.
        is_fixed = settings.preview_url or settings.preview_port
        page = WebPage(passes.origins if is_fixed else "http://*.localhost:*")
        app = Access(
            create_app(tasks, settings, passes, credentials, news), page, settings, credentials, news
        )
        server = _Server(_configuration(Forwarded(app, settings)))
        previews = await asyncio.start_server(Previews(tasks, passes, news).serve, sock=preview_listener)
        group.create_task(keep_beating(tasks.database, "api"))
        serving = asyncio.create_task(server.serve([listener]))
        log.info("started", url=settings.server_url)
        try:
            await asyncio.shield(serving)
        finally:
            previews.close()
            server.should_exit = True
            await serving


def _configuration(app: Forwarded) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        lifespan="off",
        proxy_headers=False,
        ws="websockets-sansio",
        ws_max_size=2**21,
        ws_per_message_deflate=False,  # VNC compresses its own pictures.
        log_config=None,
        timeout_graceful_shutdown=1,
    )


def _listen(host: str, port: int, variable: str) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SetupError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. "
            f"Stop what uses it, or change {variable} or DESKHAND_HOST."
        ) from None
