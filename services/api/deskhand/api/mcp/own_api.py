"""Requests to the gateway's own routes, within the process and as the same caller.

So a tool has exactly the checks and rights of its route.
"""

import asyncio
from typing import Any
from urllib.parse import quote, unquote, urlencode

import msgspec
from litestar import Request
from litestar.exceptions import HTTPException
from litestar.utils.scope.state import CONNECTION_STATE_KEY

from deskhand.api.problems import Problem

PREFIX = "/api/v1"
_KEPT_HEADERS = (b"host", b"authorization", b"cookie")


class OwnApi:
    def __init__(self, request: Request[Any, Any, Any]) -> None:
        self._request = request

    def address(self, path: str) -> str:
        return f"{str(self._request.base_url).rstrip('/')}{PREFIX}{path}"

    async def get(self, path: str, **query: object) -> dict[str, Any]:
        given = {name: value for name, value in query.items() if value is not None}
        return msgspec.json.decode(await self._send("GET", path, query=urlencode(given)), type=dict[str, Any])

    async def post(self, path: str, body: dict[str, Any], key: str | None = None) -> dict[str, Any]:
        answer = await self._send("POST", path, body=msgspec.json.encode(body), key=key)
        return msgspec.json.decode(answer, type=dict[str, Any])

    async def download(self, path: str) -> bytes:
        return await self._send("GET", path)

    async def _send(
        self, method: str, path: str, query: str = "", body: bytes = b"", key: str | None = None
    ) -> bytes:
        outer: dict[str, Any] = dict(self._request.scope)
        headers = [(name, value) for name, value in outer["headers"] if name in _KEPT_HEADERS]
        headers += [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        headers += [(b"idempotency-key", quote(key).encode())] if key else []
        scope: Any = outer | {
            "method": method,
            "path": unquote(PREFIX + path),
            "raw_path": (PREFIX + path).encode(),
            "query_string": query.encode(),
            "headers": headers,
            "state": {name: value for name, value in outer["state"].items() if name != CONNECTION_STATE_KEY},
        }
        unread, sent, answered = [{"type": "http.request", "body": body}], [], asyncio.Event()

        async def receive() -> Any:
            if unread:
                return unread.pop()
            await answered.wait()
            return {"type": "http.disconnect"}  # A download ends only with this.

        async def send(message: Any) -> None:
            sent.append(message)
            if message["type"] == "http.response.body" and not message.get("more_body"):
                answered.set()

        await self._request.app(scope, receive, send)
        answer = b"".join(message.get("body", b"") for message in sent)
        if (status := sent[0]["status"]) >= 400:
            raise HTTPException(msgspec.json.decode(answer, type=Problem).detail, status_code=status)
        return answer
