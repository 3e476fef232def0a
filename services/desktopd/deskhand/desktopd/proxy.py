"""A sandbox's only way out: an HTTP proxy that filters addresses, and relays for allowed loopback ports."""

import asyncio
import socket
from asyncio import StreamReader, StreamWriter
from collections.abc import Awaitable, Callable, Collection
from contextlib import closing, suppress
from functools import partial
from http import HTTPStatus
from urllib.parse import urlsplit

from deskhand.desktopd.addresses import Endpoint, is_listed, is_public, parse_endpoint

Stream = tuple[StreamReader, StreamWriter]

_MAX_CONNECTIONS = 128
_CONNECT_S = 10.0
_LINGER_S = 60.0
_OUT_OF_FILES_S = 0.5
_BROKEN = (OSError, ValueError, EOFError, asyncio.LimitOverrunError)
_HOP_HEADERS = (b"connection:", b"keep-alive:", b"proxy-")


class _Denied(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        head = f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Type: text/plain\r\nConnection: close"
        self.response = f"{head}\r\nContent-Length: {len(message) + 1}\r\n\r\n{message}\n".encode()


async def serve_proxy(listener: socket.socket, allow: Collection[Endpoint]) -> None:
    await _accept(listener, partial(_proxy, allow))


async def serve_relay(listener: socket.socket, target: Endpoint) -> None:
    await _accept(listener, partial(_relay, target))


async def _accept(listener: socket.socket, handle: Callable[[Stream], Awaitable[None]]) -> None:
    # Connections past the limit wait their turn, so that a task cannot use up desktopd's files.
    room = asyncio.Semaphore(_MAX_CONNECTIONS)

    async def serve(connection: socket.socket) -> None:
        with suppress(*_BROKEN):
            client = await asyncio.open_connection(sock=connection)
            with closing(client[1]):
                await handle(client)
        room.release()

    listener.setblocking(False)
    async with asyncio.TaskGroup() as connections:
        while await room.acquire():
            connections.create_task(serve(await _next_connection(listener)))


async def _next_connection(listener: socket.socket) -> socket.socket:
    while True:
        with suppress(OSError):
            return (await asyncio.get_running_loop().sock_accept(listener))[0]
        await asyncio.sleep(_OUT_OF_FILES_S)


async def _relay(target: Endpoint, client: Stream) -> None:
    server = await asyncio.open_connection(*target)
    with closing(server[1]):
        await _both_ways(_copy(client, server), _copy(server, client))


async def _proxy(allow: Collection[Endpoint], client: Stream) -> None:
    head = await client[0].readuntil(b"\r\n\r\n")
    try:
        target, forwarded = _parse(head)
        server = await _connect(target, allow)
    except _Denied as denied:
        client[1].write(denied.response)
        return
    with closing(server[1]):
        if forwarded is None:
            client[1].write(b"HTTP/1.1 200 Connection established\r\n\r\n")
            await _both_ways(_copy(client, server), _copy(server, client))
        else:
            server[1].write(forwarded)
            await _both_ways(_copy(client, server), _copy_response(server, client))


def _parse(head: bytes) -> tuple[Endpoint, bytes | None]:
    """Where to connect, and the head to send there unless it is a tunnel."""
    first_line, _, headers = head.partition(b"\r\n")
    with suppress(ValueError):
        method, target, version = first_line.decode("latin-1").split(" ")
        if method == "CONNECT" and (endpoint := parse_endpoint(target)):
            return endpoint, None
        url = urlsplit(target)
        endpoint = parse_endpoint(str(Endpoint(url.hostname or "", url.port or 80)))
        if url.scheme == "http" and endpoint:
            path = "/" + target[len(f"http://{url.netloc}") :].removeprefix("/")
            return endpoint, _for_one_request(f"{method} {path} {version}\r\n".encode("latin-1") + headers)
    raise _Denied(HTTPStatus.BAD_REQUEST, "This proxy takes CONNECT host:port, or a whole http:// address.")


def _for_one_request(head: bytes) -> bytes:
    # A client would send its next request down the same connection, whichever host that is for.
    kept = [line for line in head.split(b"\r\n") if line and not line.lower().startswith(_HOP_HEADERS)]
    return b"\r\n".join([*kept, b"Connection: close", b"", b""])


async def _connect(target: Endpoint, allow: Collection[Endpoint]) -> Stream:
    """To an address that was checked, never to the name, which may resolve differently next time."""
    try:
        found = await asyncio.get_running_loop().getaddrinfo(*target, type=socket.SOCK_STREAM)
    except (OSError, ValueError):
        raise _Denied(HTTPStatus.BAD_GATEWAY, f"Cannot find {target.host}. Check the name.") from None
    addresses = [str(entry[4][0]) for entry in found]
    permitted = [each for each in addresses if is_listed(target, each, allow) or _is_elsewhere(each)]
    if not permitted:
        advice = f"To allow it, the operator can add {target} to DESKHAND_SANDBOX_ALLOW."
        raise _Denied(HTTPStatus.FORBIDDEN, f"{target} is a local or private address. {advice}")
    for address in permitted:
        with suppress(OSError):
            return await asyncio.wait_for(asyncio.open_connection(address, target.port), _CONNECT_S)
    raise _Denied(HTTPStatus.BAD_GATEWAY, f"Cannot connect to {target}. Check that it is up.")


def _is_elsewhere(address: str) -> bool:
    """Public, and not this machine's own, which would lead round its firewall."""
    if not is_public(address):
        return False
    with (
        suppress(OSError),
        socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET, socket.SOCK_DGRAM) as route,
    ):
        route.connect((address, 9))  # Sends nothing; it only picks the route.
        return bool(route.getsockname()[0] != route.getpeername()[0])
    return True  # There is no route, which connecting will report.


async def _both_ways(upload: Awaitable[None], download: Awaitable[None]) -> None:
    sending = asyncio.ensure_future(upload)
    try:
        await download
        await asyncio.wait([sending], timeout=_LINGER_S)
    finally:
        sending.cancel()


async def _copy_response(server: Stream, client: Stream) -> None:
    with suppress(*_BROKEN):
        while (head := await server[0].readuntil(b"\r\n\r\n"))[9:10] == b"1":  # Such as 100 Continue.
            await _write(client, head)
        await _write(client, _for_one_request(head))
    await _copy(server, client)


async def _copy(source: Stream, sink: Stream) -> None:
    with suppress(OSError):
        while data := await source[0].read(65536):
            await _write(sink, data)
    if not sink[1].is_closing():
        with suppress(OSError):
            sink[1].write_eof()


async def _write(sink: Stream, data: bytes) -> None:
    if sink[1].is_closing():
        raise ConnectionResetError
    sink[1].write(data)
    await sink[1].drain()
