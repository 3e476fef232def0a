"""A subscription whose messages start work that must end with it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg

Start = Callable[[Coroutine[Any, Any, None]], None]


@asynccontextmanager
async def listening(
    client: Client, subject: str, hear: Callable[[Msg, Start], Awaitable[None]], queue: str = ""
) -> AsyncIterator[None]:
    running: set[asyncio.Task[None]] = set()

    def start(work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        running.add(task)
        task.add_done_callback(running.discard)

    async def pass_on(message: Msg) -> None:
        await hear(message, start)

    subscription = await client.subscribe(subject, queue=queue, cb=pass_on)
    try:
        yield
    finally:
        with suppress(nats.errors.Error):
            await subscription.unsubscribe()
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
