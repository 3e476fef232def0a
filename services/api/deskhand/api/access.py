"""Who may ask: the token's holder, by a name that we answer to, and not from another site's page."""

import hmac
import socket
from ipaddress import ip_address
from typing import Any
from urllib.parse import unquote, urlsplit

import msgspec
from litestar.datastructures import Headers
from litestar.enums import ScopeType
from litestar.types import ASGIApp, Receive, Scope, Send

from deskhand.api.problems import MEDIA_TYPE, Problem, problem
from deskhand.runtime.settings import Settings

OPEN_PATHS = ("/healthz", "/readyz")


class Access:
    """Wraps the whole application, so that no route can be added outside it."""

    def __init__(self, app: ASGIApp, settings: Settings, token: str) -> None:
        self._app = app
        self._token = token.encode()
        self._public = urlsplit(settings.server_url)
        self._names = {
            "localhost",
            settings.host.lower(),
            self._public.hostname,
            socket.gethostname().lower(),
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["path"] in OPEN_PATHS else self._refusal(scope)
        if refusal is None:
            await self._app(scope, receive, send)
            return
        headers = [(b"content-type", MEDIA_TYPE.encode()), (b"www-authenticate", b"Bearer")]
        kind = "websocket.http.response" if scope["type"] == ScopeType.WEBSOCKET else "http.response"
        start: Any = {"type": f"{kind}.start", "status": refusal.status, "headers": headers}
        body: Any = {"type": f"{kind}.body", "body": msgspec.json.encode(refusal), "more_body": False}
        await send(start)
        await send(body)

    def _refusal(self, scope: Scope) -> Problem | None:
        headers = Headers.from_scope(scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._answers_to(host):
            return problem(
                403, f"This server does not answer to the Host {host}. Set DESKHAND_URL to use it."
            )
        if origin and origin not in (f"http://{host}", f"{self._public.scheme}://{self._public.netloc}"):
            return problem(403, f"Requests from the Origin {origin} are not allowed.")
        if not hmac.compare_digest(_offered_token(scope, headers).encode(), self._token):
            return problem(
                401,
                "Send the header `Authorization: Bearer TOKEN`, "
                "or for a WebSocket the subprotocol `bearer.TOKEN`. "
                "The token is the server's DESKHAND_TOKEN, or else the file `token` in its data folder.",
            )
        return None

    def _answers_to(self, host: str) -> bool:
        """DNS rebinding needs a name, so any address is safe."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or bool(ip_address(name))
        except ValueError:
            return False


def _offered_token(scope: Scope, headers: Headers) -> str:
    if scope["type"] == ScopeType.WEBSOCKET:  # A browser can set no header on one.
        for protocol in map(str.strip, ",".join(headers.getall("sec-websocket-protocol", [])).split(",")):
            if protocol.startswith("bearer."):
                return unquote(protocol.removeprefix("bearer."))
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""
