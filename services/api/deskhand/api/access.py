"""Who may ask: the token's holder, by a name that we answer to, and not from another site's page."""

import hmac
import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

import msgspec
from litestar.datastructures import Headers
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
        refusal = None if scope["path"] in OPEN_PATHS else self._refusal(Headers.from_scope(scope))
        if refusal is None:
            await self._app(scope, receive, send)
            return
        headers = [(b"content-type", MEDIA_TYPE.encode()), (b"www-authenticate", b"Bearer")]
        await send({"type": "http.response.start", "status": refusal.status, "headers": headers})
        await send({"type": "http.response.body", "body": msgspec.json.encode(refusal), "more_body": False})

    def _refusal(self, headers: Headers) -> Problem | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._answers_to(host):
            return problem(
                403, f"This server does not answer to the Host {host}. Set DESKHAND_URL to use it."
            )
        if origin and origin not in (f"http://{host}", f"{self._public.scheme}://{self._public.netloc}"):
            return problem(403, f"Requests from the Origin {origin} are not allowed.")
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(token.strip().encode(), self._token):
            return problem(
                401,
                "Send the header `Authorization: Bearer TOKEN`. "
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
