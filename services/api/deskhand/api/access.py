"""Who may ask: the token's holder or our own signed-in page, by a name that we answer to."""

import asyncio
import socket
from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from typing import Any
from urllib.parse import unquote, urlsplit

import msgspec
from litestar.datastructures import Headers
from litestar.enums import ScopeType
from litestar.types import ASGIApp, Receive, Scope, Send

from deskhand.api.credentials import Credentials, sessions_in
from deskhand.api.problems import MEDIA_TYPE, Problem, problem
from deskhand.api.ui.page import Answer, WebPage, is_page
from deskhand.bus.tunnels import until_first_ends
from deskhand.runtime.errors import Unavailable
from deskhand.runtime.settings import Settings

OPEN_PATHS = ("/healthz", "/readyz")
SIGN_IN = ("POST", "/ui/api/session")

_RECHECK_S, _SIGNED_OUT = 2.0, 4401
_NO_TOKEN = (
    "Send the header `Authorization: Bearer TOKEN`, or for a WebSocket the subprotocol `bearer.TOKEN`. "
    "The token is the server's DESKHAND_TOKEN, or else the file `token` in its data folder."
)
_UNLESS_SET = {
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"same-origin",  # None to others. Over plain HTTP it is our page's only proof.
    b"content-security-policy": b"default-src 'none'; frame-ancestors 'none'",
    b"cross-origin-resource-policy": b"same-origin",
    b"cache-control": b"no-store",
}


class Access:
    """Wraps the whole application, so that no route can be added outside it."""

    def __init__(self, app: ASGIApp, page: WebPage, settings: Settings, credentials: Credentials) -> None:
        self._app, self._page, self._credentials = app, page, credentials
        self._public = urlsplit(settings.server_url)
        self._names = {
            "localhost",
            settings.host.lower(),
            self._public.hostname,
            socket.gethostname().lower(),
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, path, method = Headers.from_scope(scope), scope["path"], str(scope.get("method", ""))
        send, token = partial(_with_safe_headers, send), _offered_token(scope, headers)
        refusal = None if path in OPEN_PATHS else self._foreign(headers)
        if refusal is None and method and is_page(path):
            answer = await self._page.answer(method, path, headers.get("accept-encoding", ""))
            return await _respond(scope, send, answer)
        if refusal is None and path not in OPEN_PATHS and (method, path) != SIGN_IN:
            refusal = await (self._without_token(token) if token else self._without_session(method, headers))
        if refusal:
            fields = {"content-type": MEDIA_TYPE, "www-authenticate": "Bearer"}
            return await _respond(scope, send, Answer(refusal.status, fields, msgspec.json.encode(refusal)))
        if scope["type"] == ScopeType.WEBSOCKET and not token:
            return await until_first_ends(self._serve(scope, receive, send), self._until_out(headers, send))
        return await self._serve(scope, receive, send)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)

    def _foreign(self, headers: Headers) -> Problem | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._answers_to(host):
            return problem(
                403, f"This server does not answer to the Host {host}. Set DESKHAND_URL to use it."
            )
        if origin and origin not in self._own_origins(headers):
            return problem(403, f"Requests from the Origin {origin} are not allowed.")
        return None

    async def _without_token(self, token: str) -> Problem | None:
        return None if await self._credentials.is_token(token) else problem(401, _NO_TOKEN)

    async def _without_session(self, method: str, headers: Headers) -> Problem | None:
        if not (sessions := sessions_in(headers)):
            return problem(401, _NO_TOKEN)
        if not self._is_from_our_page(method, headers):
            return problem(403, "Only deskhand's own page may use its cookie. Programs send the token.")
        try:
            is_signed_in = await self._credentials.is_signed_in(sessions)
        except Unavailable:
            return problem(503, "The database is out of reach just now. Try again.")
        return None if is_signed_in else problem(401, "You are signed out. `deskhand open` gives a new link.")

    def _is_from_our_page(self, method: str, headers: Headers) -> bool:
        """SameSite is not enough: to a browser, every port of a host is the same site."""
        if site := headers.get("sec-fetch-site"):
            # "none" is the person's own doing, such as "Save link as".
            return site == "same-origin" or (site == "none" and method == "GET")
        # Browsers send that header only to https and loopback addresses.
        source = headers.get("origin") or (headers.get("referer", "") if method == "GET" else "")
        return f"{source}/".startswith(tuple(f"{origin}/" for origin in self._own_origins(headers)))

    def _own_origins(self, headers: Headers) -> tuple[str, str]:
        return f"http://{headers.get('host', '')}", f"{self._public.scheme}://{self._public.netloc}"

    async def _until_out(self, headers: Headers, send: Send) -> None:
        while True:
            await asyncio.sleep(_RECHECK_S)
            with suppress(Unavailable):
                if not await self._credentials.is_signed_in(sessions_in(headers)):
                    break
        with suppress(OSError, RuntimeError):  # It has just closed by itself.
            await send({"type": "websocket.close", "code": _SIGNED_OUT, "reason": "You are signed out."})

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


async def _with_safe_headers(send: Send, message: Any) -> None:
    if message["type"] == "http.response.start":
        own = list(message.get("headers", ()))
        names = {name.lower() for name, _ in own}
        message["headers"] = own + [each for each in _UNLESS_SET.items() if each[0] not in names]
    await send(message)


async def _respond(scope: Scope, send: Send, answer: Answer) -> None:
    kind = "websocket.http.response" if scope["type"] == ScopeType.WEBSOCKET else "http.response"
    fields = answer.headers | {"content-length": str(len(answer.body))}
    headers = [(name.encode(), value.encode()) for name, value in fields.items()]
    start: Any = {"type": f"{kind}.start", "status": answer.status, "headers": headers}
    body: Any = {"type": f"{kind}.body", "body": answer.body, "more_body": False}
    await send(start)
    await send(body)
