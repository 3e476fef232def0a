"""One HTTP request and its answer, streamed between a visitor and an app, or the WebSocket they become."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from http import HTTPStatus

import h11

from deskhand.bus.tunnels import MESSAGE_BYTES, Broken, Tunnel, until_first_ends

Header = tuple[bytes, bytes]

_CLOSE = (b"connection", b"close")  # One request a connection, so that each is checked.


class Peer:
    def __init__(
        self,
        http: h11.Connection,
        read: Callable[[], Awaitable[bytes]],
        write: Callable[[bytes], Awaitable[None]],
    ) -> None:
        self.http, self.read, self.write = http, read, write

    @classmethod
    def visitor(cls, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> "Peer":
        async def write(data: bytes) -> None:
            if writer.is_closing():
                raise ConnectionResetError
            writer.write(data)
            await writer.drain()

        return cls(h11.Connection(h11.SERVER), partial(reader.read, MESSAGE_BYTES), write)

    @classmethod
    def app(cls, tunnel: Tunnel) -> "Peer":
        return cls(h11.Connection(h11.CLIENT), tunnel.receive, tunnel.send)

    async def next(self) -> h11.Event:
        while (event := self.http.next_event()) is h11.NEED_DATA:
            self.http.receive_data(await self.read())
        assert isinstance(event, h11.Event)  # Nothing is read past the end of a message.
        return event

    async def send(self, event: h11.Event) -> None:
        await self.write(self.http.send(event) or b"")

    async def answer(self, status: int, text: str, headers: Iterable[tuple[str, str]] = ()) -> None:
        """In plain text, unless an answer has begun."""
        if self.http.our_state in (h11.IDLE, h11.SEND_RESPONSE):
            body = f"{text}\n".encode()
            fixed = {"content-type": "text/plain; charset=utf-8", "cache-control": "no-store"}
            fields = [*fixed.items(), ("content-length", str(len(body))), ("connection", "close"), *headers]
            await self.send(
                h11.Response(status_code=status, reason=HTTPStatus(status).phrase, headers=fields)
            )
            await self.write(body)


async def exchange(
    visitor: Peer, app: Peer, request: h11.Request, outwards: Callable[[Header], Header]
) -> None:
    """`outwards` rewrites each header of the answer."""
    await app.send(request)
    await until_first_ends(_download(visitor, app, outwards), _upload(visitor, app))


def closing(headers: Iterable[Header]) -> list[Header]:
    return [*(each for each in headers if each[0].lower() not in (b"connection", b"keep-alive")), _CLOSE]


async def _upload(visitor: Peer, app: Peer) -> None:
    try:
        while visitor.http.their_state is h11.SEND_BODY:
            await app.send(await visitor.next())
        # Reading on is also how a visitor who leaves an endless answer is noticed.
        while data := await visitor.read():
            if visitor.http.our_state is h11.SWITCHED_PROTOCOL:
                await app.write(data)
    except Broken:
        while await visitor.read():  # The app may have answered early: `_download` ends this.
            pass


async def _download(visitor: Peer, app: Peer, outwards: Callable[[Header], Header]) -> None:
    while app.http.their_state in (h11.SEND_RESPONSE, h11.SEND_BODY):
        event = await app.next()
        if isinstance(event, h11.Response | h11.InformationalResponse):
            headers = [outwards(each) for each in event.headers.raw_items()]
            headers = closing(headers) if isinstance(event, h11.Response) else headers
            event = type(event)(status_code=event.status_code, reason=event.reason, headers=headers)
        await visitor.send(event)
    if app.http.their_state is h11.SWITCHED_PROTOCOL:
        await visitor.write(app.http.trailing_data[0])
        while data := await app.read():
            await visitor.write(data)
