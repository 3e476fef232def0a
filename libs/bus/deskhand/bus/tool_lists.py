"""Asking an executor which outside tools there are. Only its host can tell, since it uses them."""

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


class Inquiry(Struct, frozen=True):
    of: Literal["server", "task", "python"]
    id: str = ""


class ToolList(Struct, frozen=True):
    tools: tuple[ToolView, ...] = ()
    problem: str | None = None


async def inquire(client: Client, inquiry: Inquiry) -> ToolList:
    try:
        reply = await client.request(_SUBJECT, msgspec.json.encode(inquiry), LISTING_S + 5)
    except (nats.errors.Error, TimeoutError) as error:
        raise Unavailable("No executor answers. Start one with `deskhand up`.") from error
    return msgspec.json.decode(reply.data, type=ToolList)


def answering(
    client: Client, handle: Callable[[Inquiry], Awaitable[ToolList]]
) -> AbstractAsyncContextManager[object]:
    async def answer(message: Msg) -> None:
        with suppress(Unavailable, nats.errors.Error):
            found = await handle(msgspec.json.decode(message.data, type=Inquiry))
            await client.publish(message.reply, msgspec.json.encode(clean(found)))

    async def begin(message: Msg, start: Start) -> None:
        start(answer(message))

    return listening(client, _SUBJECT, begin, queue="executor")
