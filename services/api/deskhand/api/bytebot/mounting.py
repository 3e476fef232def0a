"""Bytebot's two servers: the agent's routes beside the gateway's own, and the desktop's on their port."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import structlog
from litestar import Litestar, Request, Response
from litestar.datastructures import Headers
from litestar.di import Provide
from litestar.exceptions import HTTPException
from litestar.types import ASGIApp, ControllerRouterHandler, Receive, Scope, Send

from deskhand.api.access import caller_in
from deskhand.api.bodies import CheckedRequest
from deskhand.api.bytebot.access import BytebotAccess, opened_networks
from deskhand.api.bytebot.desktop import desktop_routes
from deskhand.api.bytebot.lending import lend
from deskhand.api.credentials import Credentials
from deskhand.api.limits.callers import CallerLimits
from deskhand.api.limits.front import Front
from deskhand.api.problems import MAX_BODY_BYTES, respond_with_problem
from deskhand.api.proxies import Forwarded
from deskhand.api.ui.page import WebPage
from deskhand.bus.rights import RightsNews
from deskhand.bytebot.agent.feed import Feed
from deskhand.bytebot.agent.routes import hello, task_routes
from deskhand.bytebot.errors import Refusal, reshaping, respond_to_refusal
from deskhand.bytebot.sockets import Sockets
from deskhand.runtime.settings import Settings, read_dotenv, variable
from deskhand.worker.tasks import Tasks

# Bytebot's UI offers the same under /api, and its sockets under /api/proxy.
_AGENT_PATHS = re.compile(r"/(tasks|socket\.io|computer-use|api/tasks|api/proxy)(/.*)?", re.DOTALL)
_FOR_ANYONE = re.compile(r"/|/(socket\.io|api/proxy/tasks|vnc)/?|/novnc/.*")
_NOT_READ = {
    "BYTEBOT_ANALYTICS_ENDPOINT": variable("webhook_url"),
    "BYTEBOT_LLM_PROXY_URL": variable("openai_base_url"),
}

log = structlog.get_logger()


@dataclass
class Mount:
    tasks: Tasks
    settings: Settings
    credentials: Credentials
    news: RightsNews
    page: WebPage
    limits: CallerLimits  # Shared, so that a second way in gives nobody a second allowance.

    def __post_init__(self) -> None:
        self._desktop = desktop_routes(self.tasks)
        if networks := opened_networks(self.settings):
            log.warning("bytebot_routes_need_no_token", to=networks, setting=variable("bytebot_open_to"))
        given = {**read_dotenv(), **os.environ}
        for name in filter(given.get, _NOT_READ):
            log.warning("bytebot_setting_not_read", setting=name, instead=_NOT_READ[name])

    def beside(self, own: ASGIApp) -> ASGIApp:
        """For the gateway's port."""
        gateway = lend(self.settings)
        sockets = Sockets(
            lambda client: Feed(self.tasks, gateway, client).serve(), self.news, self.settings.streams
        )
        rest = [task_routes(gateway, path) for path in ("/tasks", "/api/tasks")]
        desktop = self._desktop.on_either_port("/api/proxy/websockify")
        agent = self._serving([hello, *rest, sockets.route("/socket.io", "/api/proxy/tasks"), *desktop])

        async def serve(scope: Scope, receive: Receive, send: Send) -> None:
            await (agent if _is_for_agent(scope) else own)(scope, receive, send)

        return serve

    def desktop(self) -> ASGIApp:
        """For the second port."""
        tracked = Sockets(self._desktop.tracking.serve, self.news, self.settings.streams)
        return self._serving([*self._desktop.on_its_own_port(), tracked.route("/socket.io")])

    def _serving(self, routes: Sequence[ControllerRouterHandler]) -> ASGIApp:
        """No guard stands before these routes: each checks the rights of its `caller`."""

        def tasks_of_caller(scope: Scope) -> Tasks:
            return self.tasks.acting_as(caller_in(scope).actor)

        app = Litestar(
            routes,
            dependencies={
                "caller": Provide(caller_in, sync_to_thread=False),
                "tasks": Provide(tasks_of_caller, sync_to_thread=False),
                "settings": Provide(lambda: self.settings, sync_to_thread=False),
            },
            request_class=CheckedRequest,
            request_max_body_size=MAX_BODY_BYTES,
            exception_handlers={Refusal: respond_to_refusal, Exception: _respond_to_error},
            logging_config=None,
            openapi_config=None,
        )
        limited = self.limits.around(app)
        access = BytebotAccess(limited, self.page, self.settings, self.credentials, self.news, _FOR_ANYONE)
        return reshaping(Front(Forwarded(access, self.settings)))


def _respond_to_error(request: Request[Any, Any, Any], error: Exception) -> Response[Any]:
    """For an unknown route, the gateway's own answer points to a list that has none of these."""
    if isinstance(error, HTTPException) and error.detail in ("Not Found", "Method Not Allowed"):
        route = f"{request.scope.get('method', 'GET')} {request.scope['path']}"
        return respond_to_refusal(request, Refusal(error.status_code, f"Cannot {route}"))
    return respond_with_problem(request, error)


def _is_for_agent(scope: Scope) -> bool:
    if scope["path"] == "/":  # A browser is led to the page. n8n takes HTML too, but not first.
        return not Headers.from_scope(scope).get("accept", "").startswith("text/html")
    return _AGENT_PATHS.fullmatch(scope["path"]) is not None
