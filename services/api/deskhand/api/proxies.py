"""Reverse proxies: whose word is taken, and what to say when one is set up in one of the usual wrong ways."""

from ipaddress import ip_network
from urllib.parse import urlsplit

import structlog
from litestar.datastructures import Headers
from litestar.enums import ScopeType
from litestar.types import Receive, Scope, Send
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings

NO_UPGRADE = (
    "This is a WebSocket's handshake without its Upgrade header. "
    "Have the proxy pass on Upgrade and Connection, over HTTP/1.1."
)
LOOPBACK, _ANYWHERE = "127.0.0.0/8, ::1", "0.0.0.0/0, ::/0"
_WARNINGS = 20

log = structlog.get_logger()


class Forwarded(ProxyHeadersMiddleware):
    """Takes the client's address and scheme from trusted proxies, and names any other in the log."""

    def __init__(self, app: object, settings: Settings) -> None:
        super().__init__(app, trusted_networks(settings))  # type: ignore[arg-type]
        self._warned_of: set[str] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:  # type: ignore[override]
        peer = (scope.get("client") or ("",))[0]
        is_new = peer not in self._warned_of and len(self._warned_of) < _WARNINGS
        if is_new and peer not in self.trusted_hosts and _is_forwarded(Headers.from_scope(scope)):
            self._warned_of.add(peer)
            log.warning("proxy_not_trusted", address=peer, setting="DESKHAND_TRUSTED_PROXIES")
        await super().__call__(scope, receive, send)  # type: ignore[arg-type]


def trusted_networks(settings: Settings) -> list[str]:
    listed = {"": LOOPBACK, "*": _ANYWHERE}.get(settings.trusted_proxies, settings.trusted_proxies)
    return networks_in(listed, "DESKHAND_TRUSTED_PROXIES")


def networks_in(listed: str, setting: str) -> list[str]:
    networks = []
    for each in listed.replace(",", " ").split():
        try:
            networks.append(str(ip_network(each, strict=False)))
        except ValueError:
            raise SetupError(
                f"{setting} is not valid: {each!r} is no address or network. "
                "Write it as 10.0.0.5, 192.168.0.0/16."
            ) from None
    return networks


def origin_of(url: str) -> str:
    """As a browser writes it."""
    parts = urlsplit(url.lower())
    return f"{parts.scheme}://{parts.netloc.removesuffix(':443' if parts.scheme == 'https' else ':80')}"


def lost_its_upgrade(scope: Scope, headers: Headers) -> bool:
    return scope["type"] == ScopeType.HTTP and "sec-websocket-key" in headers


def advice_on_host(headers: Headers, settings: Settings) -> str:
    name, previews = headers.get("host", "").lower().partition(":")[0], urlsplit(settings.preview_url or "")
    if previews.hostname and name.endswith(f".{previews.hostname}"):
        return "It is a preview's name: have the proxy send those to DESKHAND_PREVIEW_PORT."
    if settings.url:
        return (
            f"It answers to {settings.url}. Set DESKHAND_URL to use another, or have the proxy pass Host on."
        )
    return "Set DESKHAND_URL to use it."


def advice_on_origin(headers: Headers) -> str:
    if _is_forwarded(headers) or headers.get("sec-fetch-site") == "same-origin":
        return " If that is this server's address behind a proxy, set DESKHAND_URL to it."
    return ""


def _is_forwarded(headers: Headers) -> bool:
    return "x-forwarded-for" in headers or "x-forwarded-proto" in headers
