"""Asking an executor which outside tools there are. Only its host can tell, since it uses them."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, suppress
from typing import Literal

import msgspec
import nats.errors
from msgspec import Struct
from nats.aio.client import Client
from nats.aio.msg import Msg

from deskhand.bus.listening import Start, listening
from deskhand.events.team.servers import ToolView
from deskhand.runtime.errors import Unavailable
from deskhand.runtime.text import clean

LISTING_S = 45.0  # The longest that a server may take to start and list its tools.
_SUBJECT = "tools.list"
_STILL_LISTING = b"+"
_SIGN_S, _SILENCE_S = 1.0, 4.0


class Inquiry(Struct, frozen=True):
    of: Literal["server", "task", "python"]
    id: str = ""
    wants_signs: bool = False  # Of life, before the answer. An older asker would take one for the answer.


class ToolList(Struct, frozen=True):
    tools: tuple[ToolView, ...] = ()
    problem: str | None = None


async def inquire(client: Client, inquiry: Inquiry) -> ToolList:
    body = msgspec.json.encode(msgspec.structs.replace(inquiry, wants_signs=True))
    try:
        async with asyncio.timeout(LISTING_S + 5):
            return msgspec.json.decode(await _first_answer(client, body), type=ToolList)
    except (nats.errors.Error, TimeoutError) as error:
        raise Unavailable("No executor answers. Start one with `deskhand up`.") from error


async def _first_answer(client: Client, body: bytes) -> bytes:
    """An executor that falls silent has died or frozen, so the question is put again."""
    replies = await client.subscribe(client.new_inbox())
    try:
        while True:
            await client.publish(_SUBJECT, body, reply=replies.subject)
            with suppress(nats.errors.TimeoutError):
                while (heard := (await replies.next_msg(_SILENCE_S)).data) == _STILL_LISTING:
                    pass
                if not heard:
                    raise nats.errors.NoRespondersError
                return heard
    finally:
        with suppress(nats.errors.Error):
            await replies.unsubscribe()


def answering(
    client: Client, handle: Callable[[Inquiry], Awaitable[ToolList]]
) -> AbstractAsyncContextManager[object]:
    async def give_signs(subject: str, are_wanted: bool) -> None:
        while are_wanted:
            await asyncio.sleep(_SIGN_S)
            with suppress(nats.errors.Error):
                await client.publish(subject, _STILL_LISTING)

    async def answer(message: Msg) -> None:
        inquiry = msgspec.json.decode(message.data, type=Inquiry)
        signs = asyncio.create_task(give_signs(message.reply, inquiry.wants_signs))
        try:
            with suppress(Unavailable, nats.errors.Error):
                await client.publish(message.reply, msgspec.json.encode(clean(await handle(inquiry))))
        finally:
            signs.cancel()

    async def begin(message: Msg, start: Start) -> None:
        start(answer(message))

    return listening(client, _SUBJECT, begin, queue="executor")
