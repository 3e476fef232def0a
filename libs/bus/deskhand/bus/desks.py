"""Commands to machines and their heartbeats. All of it is core NATS, so none of it is stored.

A machine hears `desk.<machine>.in.>` and speaks on `desk.<machine>.out.>`, and needs nothing else.
An answer travels in parts, so that its size does not depend on the server's `max_payload`.
"""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

import msgspec
import nats.errors
import structlog
from nats.aio.client import Client
from nats.aio.msg import Msg

from deskhand.bus.listening import Start, listening
from deskhand.events.desk import CHUNK_BYTES, Act, Acted, DeskAnswer, DeskCommand, Heartbeat, Refusal, Renewal
from deskhand.runtime import metrics, tracing
from deskhand.runtime.draining import DRAIN
from deskhand.runtime.errors import Unavailable
from deskhand.runtime.text import clean

A = TypeVar("A", bound=DeskAnswer)

MAX_COMMAND_BYTES = 900_000
_KEEPALIVE_S = 1.0
_SILENCE_S = 4.0
# The first byte of each part. A part with nothing after it says that the command is still running.
_MORE, _LAST = b"+", b"."

_commands: msgspec.msgpack.Decoder[DeskCommand] = msgspec.msgpack.Decoder(DeskCommand)
_answers: msgspec.msgpack.Decoder[DeskAnswer] = msgspec.msgpack.Decoder(DeskAnswer)
log = structlog.get_logger()


class Refused(Exception):
    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal.message)
        self.gone, self.stale = refusal.cause == "gone", refusal.cause == "stale"


def hears(machine: str) -> str:
    return f"desk.{machine}.in"


def speaks(machine: str) -> str:
    return f"desk.{machine}.out"


async def send(client: Client, machine: str, command: DeskCommand, expect: type[A]) -> A:
    """Wait for as long as the machine says that it is working. After `Unavailable` it may still act."""
    body = msgspec.msgpack.encode(command)
    if len(body) > MAX_COMMAND_BYTES:
        raise ValueError(f"A command may hold {MAX_COMMAND_BYTES} bytes; this one has {len(body)}.")
    try:
        answer = _answers.decode(await _exchange(client, machine, body))
    except (nats.errors.Error, TimeoutError) as error:
        raise Unavailable(f"Machine {machine} does not answer: {error}") from error
    if isinstance(answer, Refusal):
        raise Refused(answer)
    if not isinstance(answer, expect):
        raise TypeError(f"Machine {machine} answered {type(answer).__name__}, not {expect.__name__}.")
    return answer


async def _exchange(client: Client, machine: str, body: bytes) -> bytes:
    replies = await client.subscribe(f"{speaks(machine)}.answer.{secrets.token_hex(12)}")
    try:
        await client.publish(
            f"{hears(machine)}.command", body, reply=replies.subject, headers=tracing.headers()
        )
        parts: list[bytes] = []
        while True:
            part = await replies.next_msg(timeout=_SILENCE_S)
            if not part.data:
                raise nats.errors.NoRespondersError
            if part.data == _MORE:
                continue
            if part.data[1] != len(parts) % 256:
                raise Unavailable(f"Part of an answer from machine {machine} was lost.")
            parts.append(part.data[2:])
            if part.data.startswith(_LAST):
                return b"".join(parts)
    finally:
        with suppress(nats.errors.Error):
            await replies.unsubscribe()


@asynccontextmanager
async def answering(
    client: Client, machine: str, handle: Callable[[DeskCommand], Awaitable[DeskAnswer]]
) -> AsyncIterator[None]:
    """Answer this machine's commands, each in a task of its own."""

    async def answer(message: Msg) -> None:
        with DRAIN.holding():
            await _answer(client, message, handle)

    async def begin(message: Msg, start: Start) -> None:
        start(answer(message))

    async with listening(client, f"{hears(machine)}.command", begin):
        yield


async def _answer(
    client: Client, message: Msg, handle: Callable[[DeskCommand], Awaitable[DeskAnswer]]
) -> None:
    keepalive = asyncio.create_task(_say_still_running(client, message.reply))
    try:
        answer = await _observed(handle, _commands.decode(message.data), message.headers)
    except Exception as error:
        log.exception("command_crashed")
        answer = Refusal("broken", f"desktopd failed on a command: {error!r}")
    finally:
        keepalive.cancel()
    body = msgspec.msgpack.encode(clean(answer))
    with suppress(nats.errors.Error):  # The caller asks again.
        for number, start in enumerate(range(0, len(body), CHUNK_BYTES)):
            end = start + CHUNK_BYTES
            header = (_MORE if end < len(body) else _LAST) + bytes([number % 256])
            await client.publish(message.reply, header + body[start:end])


async def _observed(
    handle: Callable[[DeskCommand], Awaitable[DeskAnswer]],
    command: DeskCommand,
    headers: dict[str, str] | None,
) -> DeskAnswer:
    name = str((command.action if isinstance(command, Act) else command).__struct_config__.tag)
    started = time.monotonic()
    with tracing.incoming(headers, f"desk {name}", {"deskhand.computer.id": command.computer}) as note:
        answer = await handle(command)
        if isinstance(answer, Acted):
            note({"deskhand.action.outcome": answer.outcome})
        if isinstance(answer, Refusal):
            note({"error.type": answer.cause})
    metrics.DESK_TIME.record(time.monotonic() - started, name)
    return answer


async def _say_still_running(client: Client, subject: str) -> None:
    while True:
        await asyncio.sleep(_KEEPALIVE_S)
        with suppress(nats.errors.Error):
            await client.publish(subject, _MORE)


async def renew(client: Client, machine: str, heartbeat: Heartbeat) -> Renewal:
    """The client must have been connected with `inbox_prefix=hears(machine)`."""
    try:
        reply = await client.request(f"{speaks(machine)}.beat", msgspec.msgpack.encode(clean(heartbeat)), 2)
    except (nats.errors.Error, TimeoutError) as error:
        raise Unavailable(f"No scheduler answers: {error}") from error
    return msgspec.msgpack.decode(reply.data, type=Renewal)


async def answer_heartbeats(client: Client, handle: Callable[[str, Heartbeat], Awaitable[Renewal]]) -> None:
    async def answer(message: Msg) -> None:
        machine = message.subject.split(".")[1]
        # The reply subject is the sender's choice; it must not make us speak anywhere else.
        if message.reply.startswith(f"{hears(machine)}."):
            with suppress(Unavailable, nats.errors.Error):
                renewal = await handle(machine, msgspec.msgpack.decode(message.data, type=Heartbeat))
                await client.publish(message.reply, msgspec.msgpack.encode(renewal))

    await client.subscribe(f"{speaks('*')}.beat", queue="scheduler", cb=answer)
