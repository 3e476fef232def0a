"""Who may ask: a token's holder or our own signed-in page, by a name that we answer to."""

import socket
from functools import partial
from ipaddress import ip_address
from typing import Any
from urllib.parse import unquote, urlsplit

import msgspec
from litestar.datastructures import Headers
from litestar.enums import ScopeType
from litestar.types import ASGIApp, Receive, Scope, Send

from deskhand.api import proxies
from deskhand.api.credentials import Credentials, sessions_in
from deskhand.api.problems import MEDIA_TYPE, Problem, problem
from deskhand.api.ui.page import Answer, WebPage, is_page
from deskhand.api.watch import Watch
from deskhand.bus.rights import RightsNews
from deskhand.events.team.rights import THE_OWNER, Caller
from deskhand.runtime.errors import Unavailable
from deskhand.runtime.settings import Settings

OPEN_PATHS = ("/healthz", "/readyz")
SIGN_IN = ("POST", "/ui/api/session")

_NOBODY = Caller("", {})
_SIGNED_OUT = "You are signed out. `deskhand open` gives a new link, and so can an admin."
_NO_TOKEN = (
    "Send the header `Authorization: Bearer TOKEN`, or for a WebSocket the subprotocol `bearer.TOKEN`. "
    "The token is the server's DESKHAND_TOKEN, or else the file `token` in its data folder, "
    "or one that an admin has made and not revoked."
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

    def __init__(
        self, app: ASGIApp, page: WebPage, settings: Settings, credentials: Credentials, news: RightsNews
    ) -> None:
        self._app, self._page, self._credentials, self._news = app, page, credentials, news
        self._settings = settings
        self._public = urlsplit(settings.server_url)
        self._names = {
            "localhost",
            settings.host.lower(),
            self._public.hostname,
            socket.gethostname().lower(),
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, path, method = Headers.from_scope(scope), scope["path"], str(scope.get("method", ""))
        send = partial(with_safe_headers, send)
        if path not in OPEN_PATHS and (refusal := self._foreign(scope, headers)):
            return await refuse(scope, send, refusal)
        if method and is_page(path):
            answer = await self._page.answer(method, path, headers.get("accept-encoding", ""))
            return await respond(scope, send, answer)
        if path in OPEN_PATHS or (method, path) == SIGN_IN:
            return await self._app(scope, receive, send)
        return await self._serve_admitted(scope, headers, receive, send)

    async def _serve_admitted(self, scope: Scope, headers: Headers, receive: Receive, send: Send) -> None:
        token, watch = offered_token(scope, headers), Watch(self._news, send)
        caller = await self._admit(token, str(scope.get("method", "")), headers)
        if isinstance(caller, Problem):
            return await refuse(scope, send, caller)
        scope["user"] = caller
        if token and caller is THE_OWNER:
            return await self._app(scope, receive, send)
        return await watch.serve(self._app, scope, receive, caller, partial(self._identify, token, headers))

    def _foreign(self, scope: Scope, headers: Headers) -> Problem | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._answers_to(host):
            advice = proxies.advice_on_host(headers, self._settings)
            return problem(403, f"This server does not answer to the Host {host}. {advice}")
        if origin and origin not in self._own_origins(headers):
            advice = proxies.advice_on_origin(headers)
            return problem(403, f"Requests from the Origin {origin} are not allowed.{advice}")
        if proxies.lost_its_upgrade(scope, headers):
            return problem(400, proxies.NO_UPGRADE)
        return None

    async def _admit(self, token: str, method: str, headers: Headers) -> Caller | Problem:
        if not token and not sessions_in(headers):
            return problem(401, _NO_TOKEN)
        if not token and not self._is_from_our_page(method, headers):
            return problem(403, "Only deskhand's own page may use its cookie. Programs send the token.")
        try:
            return await self._identify(token, headers) or problem(401, _NO_TOKEN if token else _SIGNED_OUT)
        except Unavailable:
            return problem(503, "The database is out of reach just now. Try again.")

    async def _identify(self, token: str, headers: Headers) -> Caller | None:
        if token:
            return await self._credentials.holder_of(token)
        return await self._credentials.signed_in(sessions_in(headers))

    def _is_from_our_page(self, method: str, headers: Headers) -> bool:
        """SameSite is not enough: to a browser, every port of a host is the same site."""
        if site := headers.get("sec-fetch-site"):
            # "none" is the person's own doing, such as "Save link as".
            return site == "same-origin" or (site == "none" and method == "GET")
        # Browsers send that header only to https and loopback addresses.
        source = headers.get("origin") or (headers.get("referer", "") if method == "GET" else "")
        return f"{source}/".startswith(tuple(f"{origin}/" for origin in self._own_origins(headers)))

    def _own_origins(self, headers: Headers) -> tuple[str, ...]:
        """Where the public name has TLS, a page that came by that name without it is not ours."""
        host, public = headers.get("host", ""), proxies.origin_of(self._settings.server_url)
        return (public,) if public == f"https://{host.lower()}" else (f"http://{host}", public)

    def _answers_to(self, host: str) -> bool:
        """DNS rebinding needs a name, so any address is safe."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or bool(ip_address(name))
        except ValueError:
            return False


def caller_in(scope: Scope) -> Caller:
    """On a route that is open to all, it has no role."""
    caller: Caller = scope.get("user") or _NOBODY
    return caller


def offered_token(scope: Scope, headers: Headers) -> str:
    if scope["type"] == ScopeType.WEBSOCKET:  # A browser can set no header on one.
        for protocol in map(str.strip, ",".join(headers.getall("sec-websocket-protocol", [])).split(",")):
            if protocol.startswith("bearer."):
                return unquote(protocol.removeprefix("bearer."))
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


async def with_safe_headers(send: Send, message: Any) -> None:
    if message["type"] == "http.response.start":
        own = list(message.get("headers", ()))
        names = {name.lower() for name, _ in own}
        message["headers"] = own + [each for each in _UNLESS_SET.items() if each[0] not in names]
    await send(message)


async def refuse(scope: Scope, send: Send, refusal: Problem) -> None:
    fields = {"content-type": MEDIA_TYPE, "www-authenticate": "Bearer"}
    await respond(scope, send, Answer(refusal.status, fields, msgspec.json.encode(refusal)))


async def respond(scope: Scope, send: Send, answer: Answer) -> None:
    kind = "websocket.http.response" if scope["type"] == ScopeType.WEBSOCKET else "http.response"
    fields = answer.headers | {"content-length": str(len(answer.body))}
    headers = [(name.encode(), value.encode()) for name, value in fields.items()]
    start: Any = {"type": f"{kind}.start", "status": answer.status, "headers": headers}
    body: Any = {"type": f"{kind}.body", "body": answer.body, "more_body": False}
    await send(start)
    await send(body)
