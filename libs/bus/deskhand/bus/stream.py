"""The JetStream stream that carries events. It only carries: losing it costs seconds and no data.

A subject is `deskhand.task.<id>.<type>` and then one token for each role: its name if the event is
addressed to it, else `_`. So an event is published once, and each role's consumer has one filter.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import asynccontextmanager, suppress

import msgspec
import nats.errors
import nats.js.errors
import structlog
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.api import AckPolicy, ConsumerConfig, StreamConfig

from deskhand.bus.replicas import ensure_stream
from deskhand.events.envelope import Recorded, type_of
from deskhand.events.values import Role

STREAM = "DESKHAND"
ACK_WAIT_S = 6.0
# A reader acts on the log, so an event too large to carry can go as its subject alone.
_MAX_BODY_BYTES = 256 * 1024
_FETCH_S = 5.0
_REVIEW_S = 60.0  # A cluster may have grown.
_LIMITS = StreamConfig(STREAM, subjects=["deskhand.task.>"], max_age=3600, max_bytes=256 * 2**20)
_MAX_STIRRED = 10_000
_BUS_ERRORS = (nats.errors.Error, TimeoutError)

log = structlog.get_logger()


async def publish(client: Client, events: Sequence[Recorded], roles: Collection[Role]) -> None:
    """Publish what was just committed; the last event is addressed to `roles`."""
    for recorded in events:
        body = msgspec.json.encode(recorded)
        subject = _subject(
            recorded.stream_id, type_of(recorded.event), roles if recorded is events[-1] else ()
        )
        await _send(client, subject, body if len(body) <= _MAX_BODY_BYTES else b"")


async def offer(client: Client, task_id: str, role: Role) -> None:
    """Remind a role of work that it owes."""
    await _send(client, _subject(task_id, "offer", [role]), b"")


async def _send(client: Client, subject: str, body: bytes) -> None:
    # No acknowledgement is awaited: whatever is lost, the sweeper offers again.
    with suppress(*_BUS_ERRORS):
        await client.publish(subject, body)


def _subject(task_id: str, type_: str, roles: Collection[Role], others: str = "_") -> str:
    return ".".join(["deskhand.task", task_id, type_, *(role if role in roles else others for role in Role)])


def task_of(message: Msg) -> str:
    return message.subject.split(".")[2]


@asynccontextmanager
async def watching(client: Client, task_id: str) -> AsyncIterator[asyncio.Event]:
    """An event that is set whenever something is published about the task."""
    changed = asyncio.Event()

    async def note(_: Msg) -> None:
        changed.set()

    async with _subscribed(client, task_id, note):
        yield changed


@asynccontextmanager
async def watching_all(client: Client) -> AsyncIterator[tuple[asyncio.Event, set[str]]]:
    """The same for every task, with a set that gathers their ids until the caller empties it."""
    changed, stirred = asyncio.Event(), set[str]()

    async def note(message: Msg) -> None:
        if len(stirred) < _MAX_STIRRED:
            stirred.add(task_of(message))
        changed.set()

    async with _subscribed(client, "*", note):
        yield changed, stirred


@asynccontextmanager
async def _subscribed(
    client: Client, task_id: str, note: Callable[[Msg], Awaitable[None]]
) -> AsyncIterator[None]:
    subscription = await client.subscribe(f"deskhand.task.{task_id}.>", cb=note)
    try:
        yield
    finally:
        with suppress(*_BUS_ERRORS):
            await subscription.unsubscribe()


async def backlog(client: Client, role: Role) -> int:
    """How many messages wait for a worker of `role`; 0 if the bus cannot say."""
    with suppress(*_BUS_ERRORS):
        return (await client.jetstream(timeout=1).consumer_info(STREAM, role)).num_pending or 0
    return 0


class Inbox:
    """A role's durable consumer, shared by all of its processes."""

    def __init__(self, client: Client, role: Role, replicas: int | None = None) -> None:
        self._jetstream = client.jetstream(timeout=2)
        self._replicas, self._review_at = replicas, 0.0
        self._role = role
        self._filter = _subject("*", "*", [role], others="*")

    async def open(self) -> None:
        while not await self._ensure_consumer():  # noqa: ASYNC110
            await asyncio.sleep(0.25)
        self._pull = await self._jetstream.pull_subscribe_bind(self._role, STREAM)

    async def next(self) -> Msg:
        while True:
            with suppress(*_BUS_ERRORS):
                return (await self._pull.fetch(1, timeout=_FETCH_S))[0]
            # On older servers a deleted stream looks just like an idle one.
            await self._ensure_consumer()
            await asyncio.sleep(0.05)

    async def close(self) -> None:
        with suppress(*_BUS_ERRORS):
            await self._pull.unsubscribe()

    async def _ensure_consumer(self) -> bool:
        try:
            if time.monotonic() >= self._review_at:
                await self._ensure_stream()
            try:
                info = await self._jetstream.consumer_info(STREAM, self._role)
                if info.config.filter_subject != self._filter:  # From a release with other roles.
                    await self._jetstream.delete_consumer(STREAM, self._role)
                    await self._create()
            except nats.js.errors.NotFoundError:
                await self._create()
        except _BUS_ERRORS as error:
            log.debug("consumer_unavailable", error=repr(error))
            return False
        return True

    async def _ensure_stream(self) -> None:
        await ensure_stream(self._jetstream, _LIMITS, self._replicas)
        self._review_at = time.monotonic() + _REVIEW_S

    async def _create(self) -> None:
        await self._ensure_stream()
        consumer = ConsumerConfig(
            durable_name=self._role,
            filter_subject=self._filter,
            ack_policy=AckPolicy.EXPLICIT,
            ack_wait=ACK_WAIT_S,
            max_ack_pending=-1,
        )
        await self._jetstream.add_consumer(STREAM, consumer)
        log.info("consumer_created")


async def acknowledge(message: Msg) -> None:
    with suppress(*_BUS_ERRORS):
        await message.ack()


async def pass_on(message: Msg) -> None:
    """To another worker of the same role."""
    with suppress(*_BUS_ERRORS):
        await message.nak()


async def keep(message: Msg) -> None:
    with suppress(*_BUS_ERRORS):
        await message.in_progress()
