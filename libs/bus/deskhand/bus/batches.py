"""Word that a batch has changed. It only wakes: the facts come from the database."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg

from deskhand.bus.listening import Start, listening


async def tell(client: Client, batch_id: str, *, by_person: bool) -> None:
    with suppress(nats.errors.Error):
        await client.publish(f"batch.{batch_id}.{'asked' if by_person else 'fed'}")


def hearing(
    client: Client, note: Callable[[str], None], *, only_people: bool = False
) -> AbstractAsyncContextManager[None]:
    async def hear(message: Msg, _: Start) -> None:
        note(message.subject.split(".")[1])

    return listening(client, f"batch.*.{'asked' if only_people else '*'}", hear)
