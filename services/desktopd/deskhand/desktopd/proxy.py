"""A sandbox's only way out: an HTTP proxy that checks each address before it connects."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from http import HTTPStatus

from deskhand.desktopd.addresses import Address, Endpoint, Scope, as_address, scope_of
from deskhand.desktopd.pipes import BROKEN, Stream, both_ways, copy, write
from deskhand.desktopd.proxy_request import HOP_HEADERS, Denied, PlainRequest, parse_request
from deskhand.desktopd.reach import Reach
from deskhand.desktopd.upstream import HostProxies, Upstream

_CONNECT_S = 10.0
_END_OF_HEAD = b"\r\n\r\n"


class Proxy:
    def __init__(self, reach: Reach, note_blocked: Callable[[str], None]) -> None:
        self._reach, self._note_blocked, self._host_proxies = reach, note_blocked, HostProxies()

    async def handle(self, client: Stream) -> None:
        head = await client[0].readuntil(_END_OF_HEAD)
        try:
            request = parse_request(head)
            if isinstance(request, PlainRequest):
                await self._forward(client, request)
            else:
                await self._tunnel(client, request)
        except Denied as denied:
            client[1].write(denied.response)

    async def _tunnel(self, client: Stream, target: Endpoint) -> None:
        server, upstream = await self._connect(target, tunnel=True)
        with closing(server[1]):
            if upstream:
                head = f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n".encode()
                await write(server, head + upstream.login + b"\r\n")
                if not _status(answer := await server[0].readuntil(_END_OF_HEAD)).startswith(b"2"):
                    raise _refused_by(upstream, target, answer)
            client[1].write(b"HTTP/1.1 200 Connection established\r\n\r\n")
            await both_ways(copy(client, server), copy(server, client))

    async def _forward(self, client: Stream, request: PlainRequest) -> None:
        server, upstream = await self._connect(request.target, tunnel=False)

        async def copy_response() -> None:
            with suppress(*BROKEN):
                while _status(head := await server[0].readuntil(_END_OF_HEAD)).startswith(b"1"):
                    await write(client, head)  # Such as 100 Continue.
                # Squid's error pages quote the request, login and all.
                if upstream and (_status(head) == b"407" or b"\r\nx-squid-error:" in head.lower()):
                    raise _refused_by(upstream, request.target, head)
                await write(client, _as_last_response(head))
            await copy(server, client)

        with closing(server[1]):
            server[1].write(request.head(upstream.login if upstream else None))
            await both_ways(request.copy_body(client, server), copy_response())

    async def _connect(self, target: Endpoint, *, tunnel: bool) -> tuple[Stream, Upstream | None]:
        self._refuse(self._reach.before_lookup(target))
        scopes = {address: _scope_here(address) for address in await _look_up(target)}
        refusals = {each: self._reach.at_address(target, each, scope) for each, scope in scopes.items()}
        is_here = bool({"loopback", "host"} & set(scopes.values()))
        if not is_here and (upstream := self._host_proxies.for_request(target, [*scopes], tunnel=tunnel)):
            # That proxy picks an address for itself, so all of them must pass.
            for refusal in refusals.values() or [self._reach.unresolved(target)]:
                self._refuse(refusal)
            return await _dial_upstream(upstream), upstream
        if not scopes:
            raise Denied(HTTPStatus.BAD_GATEWAY, f"Cannot find {target.host}. Check the name.")
        permitted = [address for address, refusal in refusals.items() if refusal is None]
        self._refuse(None if permitted else next(iter(refusals.values())))
        return await _dial(target, permitted), None

    def _refuse(self, refusal: str | None) -> None:
        if refusal:
            self._note_blocked(refusal)
            raise Denied(HTTPStatus.FORBIDDEN, refusal)


async def _look_up(target: Endpoint) -> list[Address]:
    if address := as_address(target.host):
        return [address]
    try:
        found = await asyncio.get_running_loop().getaddrinfo(*target, type=socket.SOCK_STREAM)
    except (OSError, ValueError):
        return []
    return [address for entry in found if (address := as_address(str(entry[4][0])))]


def _scope_here(address: Address) -> Scope:
    """This machine's own address is set apart, because it leads round the machine's firewall."""
    if (scope := scope_of(address)) not in ("public", "private"):
        return scope
    family = socket.AF_INET if address.version == 4 else socket.AF_INET6
    with suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as probe:
        probe.bind((str(address), 0))
        probe.connect(probe.getsockname())  # Sends nothing. Some hosts let any address be bound, not used.
        return "host"
    return scope


async def _dial(target: Endpoint, addresses: list[Address]) -> Stream:
    """To an address that was checked, never to the name, which may resolve differently next time."""
    for address in addresses:
        with suppress(OSError):
            return await asyncio.wait_for(asyncio.open_connection(str(address), target.port), _CONNECT_S)
    raise Denied(HTTPStatus.BAD_GATEWAY, f"Cannot connect to {target}. Check that it is up.")


async def _dial_upstream(upstream: Upstream) -> Stream:
    if upstream.endpoint is None:
        raise _upstream_fault(upstream, "is not an http:// or https:// address")
    try:
        connecting = asyncio.open_connection(*upstream.endpoint, ssl=upstream.is_tls or None)
        return await asyncio.wait_for(connecting, _CONNECT_S)
    except (OSError, ValueError):
        raise _upstream_fault(upstream, "cannot be reached") from None


def _refused_by(upstream: Upstream, target: Endpoint, answer: bytes) -> Denied:
    status = _status(answer).decode() if _status(answer).isdigit() else "nonsense"
    what = "wants another user and password" if status == "407" else f"answered {status} for {target}"
    return _upstream_fault(upstream, what)


def _upstream_fault(upstream: Upstream, what: str) -> Denied:
    fix = f"The operator can check {upstream.variable} and no_proxy where desktopd runs."
    return Denied(HTTPStatus.BAD_GATEWAY, f"The host's proxy {what}. {fix}")


def _status(head: bytes) -> bytes:
    return head[9:12]


def _as_last_response(head: bytes) -> bytes:
    # A client would send its next request down the same connection, whichever host that is for.
    kept = [line for line in head.split(b"\r\n") if line and not line.lower().startswith(HOP_HEADERS)]
    return b"\r\n".join([*kept, b"Connection: close", b"", b""])
