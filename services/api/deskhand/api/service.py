import asyncio
import socket
from contextlib import AbstractContextManager, nullcontext

import structlog
import uvicorn

from deskhand.api.access import Access
from deskhand.api.app import create_app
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
    listener = _listen(settings)
    async with open_tasks(settings, actor="owner", patient=False) as tasks, asyncio.TaskGroup() as group:
        app = Access(create_app(tasks, settings), settings, owner_token(settings))
        server = _Server(
            uvicorn.Config(app, lifespan="off", ws="none", log_config=None, timeout_graceful_shutdown=1)
        )
        group.create_task(keep_beating(tasks.database, "api"))
        serving = asyncio.create_task(server.serve([listener]))
        log.info("started", url=settings.server_url)
        try:
            await asyncio.shield(serving)
        finally:
            server.should_exit = True
            await serving


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise SetupError(
            f"Cannot listen on {settings.host}, port {settings.port}: {error.strerror}. "
            "Stop what uses it, or change DESKHAND_PORT or DESKHAND_HOST."
        ) from None
