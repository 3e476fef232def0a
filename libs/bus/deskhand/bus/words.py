"""A model's words while it is still replying. They go beside the log, and the bus does not store them.

Most messages add to the one before. Once a second comes all that has been said, so that whoever has
joined late or lost a message is soon right again, and shows nothing spliced in the meantime.
"""

import asyncio
import itertools
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

import msgspec
import nats.errors
from msgspec import Struct
from nats.aio.client import Client
from nats.aio.msg import Msg

from deskhand.runtime.text import clean

_EVERY_S, _TICKS_BETWEEN_WHOLES = 0.05, 20
_MAX_CHARS = 60_000  # Of text and of thinking, so that both fit in a message.
_CALLS_AT_FULL_RATE = 16  # With more, each is told less often, so that they cost no more in all.

_tellers: set["asyncio.Task[None]"] = set()


class Said(Struct, frozen=True):
    text: str = ""
    thinking: str = ""

    def beyond(self, earlier: "Said") -> "Said | None":
        """None unless it goes on from `earlier`."""
        if self.text.startswith(earlier.text) and self.thinking.startswith(earlier.thinking):
            return Said(self.text[len(earlier.text) :], self.thinking[len(earlier.thinking) :])
        return None


class _Piece(Struct, frozen=True):
    call: str
    number: int
    role: str
    built_from: int
    is_whole: bool
    said: Said


@asynccontextmanager
async def telling(
    client: Client, task_id: str, role: str, built_from: int, so_far: Callable[[], tuple[str, str]]
) -> AsyncIterator[None]:
    """`so_far` gives text and thinking. It is polled, so a quick reply costs nothing and sends nothing."""

    async def tell() -> None:
        call, numbers, told, whole_at = secrets.token_hex(4), itertools.count(), Said(), 0
        for tick in itertools.count():
            await asyncio.sleep(_EVERY_S * max(len(_tellers) / _CALLS_AT_FULL_RATE, 1))
            said = Said(*map(_showable, so_far()))
            if (added := said.beyond(told) if tick < whole_at else None) is None and said != Said():
                whole_at = tick + _TICKS_BETWEEN_WHOLES
            elif said == told:
                continue
            piece, told = _Piece(call, next(numbers), role, built_from, added is None, added or said), said
            with suppress(nats.errors.Error):
                await client.publish(_subject(task_id), msgspec.msgpack.encode(piece))

    teller = asyncio.create_task(tell())
    _tellers.add(teller)
    try:
        yield
    finally:
        _tellers.discard(teller)
        teller.cancel()


class Heard:
    """Holds only the latest state, however slowly it is taken."""

    def __init__(self) -> None:
        self.has_news = asyncio.Event()
        self._last: _Piece | None = None
        self._said = Said()
        self._taken: tuple[str, Said] = "", Said()

    async def hear(self, message: Msg) -> None:
        piece, last = msgspec.msgpack.decode(message.data, type=_Piece), self._last
        if piece.is_whole:
            self._said = piece.said
        elif last and (piece.call, piece.number) == (last.call, last.number + 1):
            self._said = Said(self._said.text + piece.said.text, self._said.thinking + piece.said.thinking)
        else:
            return
        self._last = piece
        self.has_news.set()

    def take(self) -> dict[str, object] | None:
        """What is new since the last time. With `is_whole` it replaces what was taken before."""
        self.has_news.clear()
        if (last := self._last) is None or self._taken == (last.call, self._said):
            return None
        added = self._said.beyond(self._taken[1]) if self._taken[0] == last.call else None
        self._taken = last.call, self._said
        head = {"role": last.role, "built_from": last.built_from, "is_whole": added is None}
        return head | msgspec.structs.asdict(added or self._said)


@asynccontextmanager
async def hearing(client: Client, task_id: str) -> AsyncIterator[Heard]:
    heard = Heard()
    subscription = await client.subscribe(_subject(task_id), cb=heard.hear)
    try:
        yield heard
    finally:
        with suppress(nats.errors.Error):
            await subscription.unsubscribe()


def _subject(task_id: str) -> str:
    return f"deskhand.words.{task_id}"


def _showable(text: str) -> str:
    text = text[:_MAX_CHARS]
    return clean(text[:-1] if "\ud800" <= text[-1:] <= "\udbff" else text)  # Its other half is yet to come.
