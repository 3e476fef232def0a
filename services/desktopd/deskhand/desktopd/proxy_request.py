"""What a program asks of the proxy: a tunnel, or one plain HTTP request."""

from contextlib import suppress
from http import HTTPStatus
from urllib.parse import urlsplit

import h11

from deskhand.desktopd.addresses import Endpoint, parse_endpoint
from deskhand.desktopd.pipes import READ_BYTES, Stream, finish, write

HOP_HEADERS = (b"connection:", b"keep-alive:", b"proxy-")


class Denied(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        head = f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Type: text/plain\r\nConnection: close"
        self.response = f"{head}\r\nContent-Length: {len(message) + 1}\r\n\r\n{message}\n".encode()


class PlainRequest:
    """It is parsed and written anew, so that no second request can ride along to an unchecked host."""

    def __init__(self, head: bytes) -> None:
        self._parser = h11.Connection(h11.SERVER, max_incomplete_event_size=len(head) + READ_BYTES)
        self._parser.receive_data(head)
        request = self._parser.next_event()
        # A proxy answers TRACE with the request as it got it, login and all.
        if not isinstance(request, h11.Request) or request.method.upper() == b"TRACE":
            raise ValueError
        url = urlsplit(target := request.target.decode())
        endpoint = parse_endpoint(str(Endpoint(url.hostname or "", url.port or 80)))
        if url.scheme != "http" or endpoint is None:
            raise ValueError
        self.target, self._request = endpoint, request
        self._path = "/" + target[len(f"http://{url.netloc}") :].removeprefix("/")
        self._is_chunked = b"transfer-encoding" in dict(request.headers)

    def head(self, login: bytes | None) -> bytes:
        """For the server itself, or, with a `login` that may be empty, for another proxy."""
        host, request = str(self.target).removesuffix(":80"), self._request
        target = self._path if login is None else f"http://{host}{self._path}"
        dropped = (*HOP_HEADERS, b"host:", *([b"content-length:"] if self._is_chunked else []))
        lines = [b"%s: %s\r\n" % header for header in request.headers.raw_items()]
        return b"".join(
            [
                b"%s %s HTTP/%s\r\n" % (request.method, target.encode(), request.http_version),
                f"Host: {host}\r\n".encode(),
                *(line for line in lines if not line.lower().startswith(dropped)),
                (login or b"") + b"Connection: close\r\n\r\n",
            ]
        )

    async def copy_body(self, client: Stream, server: Stream) -> None:
        with suppress(OSError, h11.ProtocolError):
            while not isinstance(event := self._parser.next_event(), h11.EndOfMessage):
                if isinstance(event, h11.Data):
                    await write(server, self._framed(event.data))
                else:
                    self._parser.receive_data(await client[0].read(READ_BYTES))
            await write(server, self._framed(b""))
            while await client[0].read(READ_BYTES):
                pass
        finish(server)

    def _framed(self, data: bytes) -> bytes:
        return b"%x\r\n%s\r\n" % (len(data), data) if self._is_chunked else data


def parse_request(head: bytes) -> Endpoint | PlainRequest:
    """An endpoint stands for a tunnel to it."""
    with suppress(ValueError, h11.ProtocolError):
        method, target, _ = head.partition(b"\r\n")[0].decode("latin-1").split(" ")
        if method != "CONNECT":
            return PlainRequest(head)
        if endpoint := parse_endpoint(target):
            return endpoint
    raise Denied(HTTPStatus.BAD_REQUEST, "This proxy takes CONNECT host:port, or a whole http:// address.")
