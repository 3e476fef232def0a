"""Reads a request's body, within its route's size, a time, and the memory that all bodies share."""

import asyncio
import gc
import re
from contextlib import ExitStack
from typing import Any

from litestar.types import Receive, Scope

from deskhand.api.limits.refusal import PastLimit
from deskhand.api.limits.shares import Shares
from deskhand.api.problems import MAX_BODY_BYTES

KIB, MIB = 2**10, 2**20
TAKES_FILES = re.compile(r"/api/v1/(tasks|batches|mcp)/?")
ANY_ROUTE_TAKES_FILES = "takes_files"  # In the scope of a request to a mounted application.

_WITHOUT_FILES = 4 * MIB  # Room for the longest texts, with every character escaped.
_SMALL = 64 * KIB  # It needs no share, and is all that someone who has not signed in may send.
_ROOM_FOR_EACH, _ROOM_IN_ALL = 96 * MIB, 128 * MIB
_IN_LINE_S, _GRACE_S, _SLOWEST_PER_S = 10.0, 10.0, 16 * KIB


class Bodies:
    def __init__(self) -> None:
        self._room = Shares(_ROOM_FOR_EACH, _ROOM_IN_ALL)

    async def read(self, scope: Scope, receive: Receive, who: str, held: ExitStack) -> Receive:
        """What gives the body to the application. Its share of memory is taken for as long as `held`."""
        headers, limit = dict(scope["headers"]), _limit_of(scope)
        is_chunked = b"transfer-encoding" in headers
        size = limit if is_chunked else int(headers.get(b"content-length", 0))
        if size > limit:
            raise _too_large(limit)
        if not size:
            return receive
        body = bytearray()
        has_ended = (is_chunked or size <= _SMALL) and await _fill(body, receive, _SMALL)
        if not has_ended and len(body) <= limit:
            await self._wait_for_room(who, size)
            held.enter_context(self._room.holding(who, size))
            await _fill(body, receive, limit)
        if len(body) > limit:
            raise _too_large(limit)
        if len(body) > _WITHOUT_FILES:  # An error's traceback holds it in a cycle, past the end of its share.
            held.callback(gc.collect)
        unread = [{"type": "http.request", "body": bytes(body), "more_body": False}]

        async def receive_anew() -> Any:
            return unread.pop() if unread else await receive()

        return receive_anew

    async def _wait_for_room(self, who: str, size: int) -> None:
        """Meanwhile nothing is read, so the body waits at its sender."""
        try:
            async with asyncio.timeout(_IN_LINE_S):
                await self._room.until_room(who, size)
        except TimeoutError:
            raise PastLimit(429, "Too many large bodies are arriving at once. Try again.", 2) from None


def _limit_of(scope: Scope) -> int:
    if not scope.get("user"):
        return _SMALL
    takes_files = ANY_ROUTE_TAKES_FILES in scope or TAKES_FILES.fullmatch(scope["path"])
    return MAX_BODY_BYTES if takes_files else _WITHOUT_FILES


async def _fill(body: bytearray, receive: Receive, limit: int) -> bool:
    """Until it has ended, which gives True, or is over `limit`."""
    now = asyncio.get_running_loop().time
    try:
        async with asyncio.timeout(_GRACE_S) as deadline:
            while len(body) <= limit:
                message: Any = await receive()
                if message["type"] != "http.request":
                    raise PastLimit(400, "The body was cut short.")
                body += message["body"]
                if not message.get("more_body"):
                    return True
                earned_s = len(message["body"]) / _SLOWEST_PER_S
                deadline.reschedule(min((deadline.when() or 0) + earned_s, now() + _GRACE_S))
    except TimeoutError:
        detail = f"The body has stalled, or comes slower than {_SLOWEST_PER_S // KIB} KiB a second."
        raise PastLimit(408, detail) from None
    return False


def _too_large(limit: int) -> PastLimit:
    size = f"{limit // MIB} MiB" if limit >= MIB else f"{limit // KIB} KiB"
    fix = "Send fewer or smaller files." if limit == MAX_BODY_BYTES else "This route takes no files."
    return PastLimit(413, f"The body is over {size}. {fix}")
