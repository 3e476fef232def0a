"""What every request meets first, whoever sends it: it is counted, and its head is measured."""

import time
from http import HTTPMethod
from typing import Any

from litestar.types import ASGIApp, Receive, Scope, Send

from deskhand.api.limits.refusal import PastLimit
from deskhand.runtime import metrics

MAX_URL_BYTES, MAX_HEADER_BYTES = 16 * 2**10, 64 * 2**10


class Front:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.monotonic()

        async def counting(message: Any) -> None:
            if status := 101 if message["type"] == "websocket.accept" else message.get("status"):
                _count(scope, status, time.monotonic() - started)
            await send(message)

        if refusal := _too_long(scope):
            await refusal.answer(scope, counting)
        else:
            await self._app(scope, receive, counting)


def _too_long(scope: Scope) -> PastLimit | None:
    if len(scope["raw_path"]) + len(scope["query_string"]) > MAX_URL_BYTES:
        return PastLimit(414, f"The URL is over {MAX_URL_BYTES // 2**10} KiB. Make it shorter.")
    if sum(len(name) + len(value) for name, value in scope["headers"]) > MAX_HEADER_BYTES:
        return PastLimit(431, f"The headers are over {MAX_HEADER_BYTES // 2**10} KiB. Clear some cookies.")
    return None


def _count(scope: Scope, status: int, seconds: float) -> None:
    method, route = str(scope.get("method", "GET")), scope.get("path_template") or "other"
    method = method if method in HTTPMethod.__members__ else "other"
    metrics.REQUESTS.record(1, method, route, str(status))
    metrics.REQUEST_TIME.record(seconds, method, route)
