"""Who may use Bytebot's routes: whoever may use the API, and the addresses to which they are opened."""

import re
from functools import partial
from ipaddress import IPv6Address, ip_address, ip_network
from typing import Any

from litestar.datastructures import Headers
from litestar.types import ASGIApp, Receive, Scope, Send

from deskhand.api.access import Access, offered_token, refuse, with_safe_headers
from deskhand.api.credentials import Credentials
from deskhand.api.limits.bodies import ANY_ROUTE_TAKES_FILES
from deskhand.api.problems import Problem
from deskhand.api.proxies import LOOPBACK, networks_in
from deskhand.api.ui.page import WebPage
from deskhand.bus.rights import RightsNews
from deskhand.bytebot.sockets import IDENTIFY
from deskhand.events.team.rights import Caller
from deskhand.events.values import DEFAULT
from deskhand.runtime.settings import Settings, variable

TOKENLESS = Caller("tokenless", {DEFAULT: "operator"})

# The names by which one container calls another. No public DNS has them, so none can be rebound.
_SERVICE_NAMES = {"bytebot-agent", "bytebot-desktop", "bytebot-ui", "host.docker.internal"}
_FROM_A_PROXY = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip", "via")


class BytebotAccess(Access):
    """`for_anyone` matches the paths that hold nothing private, or that ask for the token themselves."""

    def __init__(
        self,
        app: ASGIApp,
        page: WebPage,
        settings: Settings,
        credentials: Credentials,
        news: RightsNews,
        for_anyone: re.Pattern[str],
    ) -> None:
        super().__init__(app, page, settings, credentials, news)
        self._names |= _SERVICE_NAMES
        self._for_anyone, self._open_to = for_anyone, [*map(ip_network, opened_networks(settings))]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, send = Headers.from_scope(scope), partial(with_safe_headers, send)
        if refusal := self._foreign(scope, headers):
            return await refuse(scope, send, refusal)
        extras: Any = scope
        extras |= {ANY_ROUTE_TAKES_FILES: True, IDENTIFY: partial(self._caller_of, scope, headers)}
        if offered_token(scope, headers):
            return await self._serve_admitted(scope, headers, receive, send)
        if self._is_open_to(scope, headers):
            scope["user"] = TOKENLESS
        elif not self._for_anyone.fullmatch(scope["path"]):
            return await self._serve_admitted(scope, headers, receive, send)
        return await self._app(scope, receive, send)

    async def _caller_of(self, scope: Scope, headers: Headers, token: str) -> Caller | None:
        token = token or offered_token(scope, headers)
        if not token and self._is_open_to(scope, headers):
            return TOKENLESS
        caller = await self._admit(token, str(scope.get("method", "")), headers)
        return None if isinstance(caller, Problem) else caller

    def _is_open_to(self, scope: Scope, headers: Headers) -> bool:
        """A proxy lends its own address to everyone, and a browser lends its own to every site."""
        is_for_a_site = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        if is_for_a_site or any(name in headers for name in _FROM_A_PROXY) or not scope["client"]:
            return False
        address = ip_address(scope["client"][0])
        address = (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address
        return any(address in network for network in self._open_to)


def opened_networks(settings: Settings) -> list[str]:
    return networks_in(settings.bytebot_open_to.replace("loopback", LOOPBACK), variable("bytebot_open_to"))
