"""Byte tunnels between the gateway and a machine, inside that machine's own subjects.

Each frame says how many messages its sender has sent and taken. The first number shows a loss, and
the second lets the other end send more, so neither end ever holds more than one window.
"""

import asyncio
import secrets
import struct
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from enum import IntEnum
from typing import Any

import msgspec
import nats.errors
import structlog
from nats.aio.client import Client
from nats.aio.msg import Msg

from deskhand.bus.desks import hears, speaks
from deskhand.bus.listening import Start, listening
from deskhand.bus.views import View

MESSAGE_BYTES = 32 * 1024
WINDOW_MESSAGES = 16
SILENCE_S = 10.0
_PULSES_A_SILENCE = 10
_MAX_TUNNELS = 256
_HEADER = struct.Struct("!BQQ")

log = structlog.get_logger()


class _Kind(IntEnum):
    OPEN, ACCEPT, DECLINE, DATA, PULSE, CLOSE, BREAK = range(7)


class Broken(Exception):
    """The tunnel is of no more use. A new one may work."""


class Declined(Exception):
    """The machine has no such thing to show. The message is for a person."""


class Tunnel:
    def __init__(self, client: Client, subject: str, silence_s: float) -> None:
        self._client, self._subject, self._silence_s = client, subject, silence_s
        self._arrived: deque[bytes] = deque()
        self._sent = self._taken = self._taken_there = self._quiet_pulses = 0
        self._accepted = self._closed_there = False
        self._fault: Broken | Declined | None = None
        self._changed = asyncio.Event()

    async def accept(self) -> None:
        await self._say(_Kind.ACCEPT)

    async def send(self, data: bytes) -> None:
        """Waits while the other end is a window behind. Up to MESSAGE_BYTES arrive in one piece."""
        for start in range(0, len(data), MESSAGE_BYTES):
            await self._until(lambda: self._sent - self._taken_there < WINDOW_MESSAGES)
            if self._fault or self._closed_there:
                raise self._fault or Broken("The other end has closed the tunnel.")
            self._sent += 1
            await self._say(_Kind.DATA, data[start : start + MESSAGE_BYTES])

    async def receive(self) -> bytes:
        """Empty once the other end has closed, and all that it sent has been taken."""
        await self._until(lambda: bool(self._arrived))
        if self._fault:
            raise self._fault
        if not self._arrived:
            return b""
        self._taken += 1
        if self._taken % (WINDOW_MESSAGES // 4) == 0:
            await self._say(_Kind.PULSE)
        return self._arrived.popleft()

    def take_rest(self) -> list[bytes]:
        """What had arrived when it ended, in whatever way."""
        return [self._arrived.popleft() for _ in range(len(self._arrived))]

    async def has_news(self, within_s: float) -> bool:
        """Whether `receive` would now return at once."""
        try:
            async with asyncio.timeout(within_s):
                await self._until(lambda: bool(self._arrived))
        except TimeoutError:
            return False
        return True

    async def until_over(self) -> None:
        await self._until(lambda: False)

    async def _until(self, is_met: Callable[[], bool]) -> None:
        while not (is_met() or self._fault or self._closed_there):
            self._changed.clear()
            await self._changed.wait()

    async def _hear(self, message: Msg) -> None:
        if self._fault or self._closed_there:
            return
        if len(message.data) < _HEADER.size:  # The bus's own word that nobody listens.
            self._fail(Broken("The computer's machine is not connected."))
            return
        kind, sent_there, self._taken_there = _HEADER.unpack_from(message.data)
        body, self._quiet_pulses = message.data[_HEADER.size :], 0
        if kind == _Kind.DATA:
            self._arrived.append(body)
        if kind in (_Kind.DECLINE, _Kind.BREAK):
            self._fail((Declined if kind == _Kind.DECLINE else Broken)(body.decode(errors="replace")))
        elif sent_there != self._taken + len(self._arrived) or len(self._arrived) > WINDOW_MESSAGES:
            self._arrived.clear()
            self._fail(Broken("Data was lost on the bus."))
        else:
            self._accepted |= kind == _Kind.ACCEPT
            self._closed_there = kind == _Kind.CLOSE
            self._changed.set()

    def _fail(self, fault: Broken | Declined) -> None:
        self._fault = self._fault or fault
        self._changed.set()

    async def _say(self, kind: _Kind, body: bytes = b"", reply: str = "") -> None:
        try:
            await self._client.publish(
                self._subject, _HEADER.pack(kind, self._sent, self._taken) + body, reply
            )
        except nats.errors.Error:
            self._fail(Broken("The bus is out of reach."))

    async def _pulse(self) -> None:
        # Counted, not timed: a process that was itself held up must not blame the other end.
        while self._quiet_pulses < _PULSES_A_SILENCE:
            await asyncio.sleep(self._silence_s / _PULSES_A_SILENCE)
            if self._fault or self._closed_there:
                return
            self._quiet_pulses += 1
            await self._say(_Kind.PULSE)
        self._fail(Broken("The other end of the tunnel has gone silent."))

    @asynccontextmanager
    async def _alive(self) -> AsyncIterator[None]:
        pulsing = asyncio.create_task(self._pulse())
        farewell = _Kind.BREAK, "The other end of the tunnel has stopped."
        try:
            yield
            farewell = (_Kind.BREAK, str(self._fault)) if self._fault else (_Kind.CLOSE, "")
        except (Broken, Declined) as fault:
            farewell = _Kind.DECLINE if isinstance(fault, Declined) else _Kind.BREAK, str(fault)
            raise
        finally:
            pulsing.cancel()
            await self._say(farewell[0], farewell[1].encode())


@asynccontextmanager
async def open_tunnel(
    client: Client, machine: str, view: View, silence_s: float = SILENCE_S
) -> AsyncIterator[Tunnel]:
    """Raises `Declined` or `Broken`."""
    name = f"tunnel.{secrets.token_hex(12)}"
    tunnel = Tunnel(client, f"{hears(machine)}.{name}", silence_s)
    try:
        frames = await client.subscribe(f"{speaks(machine)}.{name}", cb=tunnel._hear)
    except nats.errors.Error:
        raise Broken("The bus is out of reach.") from None
    try:
        async with tunnel._alive():
            await tunnel._say(_Kind.OPEN, msgspec.msgpack.encode(view), reply=frames.subject)
            await tunnel._until(lambda: tunnel._accepted)
            if not tunnel._accepted:
                raise tunnel._fault or Broken("The machine closed the tunnel at once.")
            yield tunnel
    finally:
        with suppress(nats.errors.Error):
            await frames.unsubscribe()


@asynccontextmanager
async def accepting(
    client: Client,
    machine: str,
    serve: Callable[[View, Tunnel], Awaitable[None]],
    silence_s: float = SILENCE_S,
) -> AsyncIterator[None]:
    """`serve` calls `accept`, or raises `Declined` or `Broken`. The tunnel closes when it returns."""
    tunnels: dict[str, Tunnel] = {}

    async def run(name: str, request: bytes) -> None:
        try:
            async with tunnels[name]._alive():
                if len(tunnels) > _MAX_TUNNELS:
                    raise Broken(f"The machine has {_MAX_TUNNELS} live connections. Close some views.")
                await serve(msgspec.msgpack.decode(request, type=View), tunnels[name])
        except (Broken, Declined):
            pass  # The other end has been told.
        except Exception:
            log.exception("tunnel_crashed")
        finally:
            del tunnels[name]

    async def hear(message: Msg, start: Start) -> None:
        name = message.subject.rpartition(".")[2]
        if name in tunnels:
            await tunnels[name]._hear(message)
        elif message.data.startswith(bytes([_Kind.OPEN])):
            tunnels[name] = Tunnel(client, f"{speaks(machine)}.tunnel.{name}", silence_s)
            start(run(name, message.data[_HEADER.size :]))

    async with listening(client, f"{hears(machine)}.tunnel.*", hear):
        yield


async def until_first_ends(*directions: Coroutine[Any, Any, object]) -> None:
    """Run the directions of one connection. The first to end, or to raise, ends the others."""
    tasks = [asyncio.create_task(each) for each in directions]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        next(task for task in tasks if task in done).result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
