"""The port on which a service tells an orchestrator and Prometheus how it is."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from http import HTTPStatus

from deskhand.runtime import metrics
from deskhand.runtime.draining import DRAIN
from deskhand.runtime.errors import SetupError, Unavailable
from deskhand.runtime.settings import Settings, variable

Probe = Callable[[], Awaitable[None]]  # It may raise `Unavailable`.

_ANSWER_S, _VISIT_S = 2.0, 10.0
_MAX_HEAD_BYTES, _MAX_VISITORS = 16_384, 64


class Probes:
    def __init__(self) -> None:
        self._probes: list[Probe] = []
        self._round: asyncio.Task[str | None] | None = None

    def __bool__(self) -> bool:
        return bool(self._probes)

    @contextmanager
    def including(self, probe: Probe) -> Iterator[None]:
        self._probes.append(probe)
        try:
            yield
        finally:
            self._probes.remove(probe)

    async def trouble(self) -> str | None:
        """All who ask share one round, so that none piles up behind a database that hangs."""
        if self._round is None or self._round.done():
            self._round = asyncio.create_task(self._run())
        done, _ = await asyncio.wait([self._round], timeout=_ANSWER_S)
        return done.pop().result() if done else "Postgres does not answer."

    async def _run(self) -> str | None:
        try:
            for probe in [*self._probes]:
                await probe()
        except Unavailable as outage:
            return str(outage)
        return None


CONNECTIONS = Probes()  # A service is ready when it has one and all pass.
GAUGES = Probes()  # Run at each scrape.


@asynccontextmanager
async def answering_probes(settings: Settings) -> AsyncIterator[None]:
    if settings.metrics_port is None:
        yield
        return
    metrics.turn_on()
    host, port = settings.metrics_host, settings.metrics_port
    try:
        server = await asyncio.start_server(_Visits().serve, host, port, limit=_MAX_HEAD_BYTES)
    except OSError as error:
        raise SetupError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. "
            f"Give each service its own {variable('metrics_port')}, and check {variable('metrics_host')}."
        ) from None
    try:
        yield
    finally:
        server.close()


class _Visits:
    def __init__(self) -> None:
        self._room = asyncio.Semaphore(_MAX_VISITORS)

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            if not self._room.locked():
                with suppress(OSError, EOFError, asyncio.LimitOverrunError):
                    async with self._room, asyncio.timeout(_VISIT_S):
                        writer.write(await _response(await reader.readuntil(b"\r\n\r\n")))
                        await writer.drain()
        finally:
            writer.close()


async def _response(head: bytes) -> bytes:
    method, target, *_ = [*head.split(b" ", 2), b""]
    status, body = await _answer(target.partition(b"?")[0] if method in (b"GET", b"HEAD") else b"")
    return (
        f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\nContent-Length: {len(body)}\r\n"
        "Content-Type: text/plain; version=0.0.4; charset=utf-8\r\nConnection: close\r\n\r\n"
    ).encode() + (b"" if method == b"HEAD" else body)


async def _answer(path: bytes) -> tuple[int, bytes]:
    match path:
        case b"/healthz":
            return 200, b"ok\n"
        case b"/readyz":
            why_not = await _why_not_ready()
            return (503, f"{why_not}\n".encode()) if why_not else (200, b"ready\n")
        case b"/metrics":
            await GAUGES.trouble()  # Those that cannot be read are left out.
            return 200, metrics.exposition()
        case _:
            return 404, b"GET /metrics, /healthz or /readyz.\n"


async def _why_not_ready() -> str | None:
    if DRAIN.has_begun:
        return "It is draining."
    return await CONNECTIONS.trouble() if CONNECTIONS else "It is starting, or waits for Postgres or NATS."
