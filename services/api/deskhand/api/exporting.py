"""A task as one zip, made as it is sent."""

import asyncio
import base64
from bisect import bisect
from collections.abc import AsyncGenerator, AsyncIterator, Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.metadata import version

import msgspec

from deskhand.api.archive import Member, zip_of
from deskhand.events import exports
from deskhand.events.envelope import Recorded, blobs_in
from deskhand.events.evolve import evolve
from deskhand.events.task import Task
from deskhand.events.task_events import ModelReplied
from deskhand.events.values import Blob
from deskhand.events.views import TaskView, view_event, view_task
from deskhand.llm.transcript import build, requests_in
from deskhand.store.blobs import Blobs, MissingBlob


def exported(blobs: Blobs, task: TaskView, history: Sequence[Recorded]) -> AsyncGenerator[bytes]:
    return zip_of(_members(blobs, task, history), task.updated_at)


async def _members(blobs: Blobs, task: TaskView, history: Sequence[Recorded]) -> AsyncIterator[Member]:
    yield _whole(exports.EVENTS, await asyncio.to_thread(_lines, map(view_event, history)))
    yield _whole(exports.STATES, await asyncio.to_thread(_lines, _states(history)))
    async for member in _requests(blobs, history):
        yield member
    dropped = []
    for blob in dict.fromkeys(blob for each in history for blob in blobs_in(each.event)):
        if stored := await _stored(blobs, task.id, blob):
            yield stored
        else:
            dropped.append(blob.sha256)
    manifest = exports.Manifest(exports.FORMAT, version("deskhand"), task, tuple(dropped))
    yield _whole(exports.MANIFEST, msgspec.json.encode(manifest))


async def _stored(blobs: Blobs, task_id: str, blob: Blob) -> Member | None:
    if await blobs.find(task_id, blob.sha256):
        with suppress(MissingBlob):
            rest = blobs.stream(blob)
            first = await anext(rest)
            is_packed = first.startswith(b"\x89PNG")
            return Member(exports.BLOBS + blob.sha256, blob.size, first, rest, compressed=not is_packed)
    return None


def _states(history: Sequence[Recorded]) -> Iterator[exports.State]:
    task, last = Task(history[0].stream_id), None
    for recorded in history:
        view = view_task(task := evolve(task, recorded))
        if (view.status, view.plan) != last:
            last = view.status, view.plan
            yield exports.State(view.version, *last)


class _WithoutPictures:
    """Gives, for a picture, the bytes whose base64 is its placeholder."""

    def __init__(self, blobs: Blobs, history: Sequence[Recorded]) -> None:
        replies = (each.event for each in history if isinstance(each.event, ModelReplied))
        self._blobs, self._pictures = blobs, {image for reply in replies for image in reply.request.images}

    async def get(self, blob: Blob) -> bytes:
        if blob in self._pictures:
            return base64.b64decode(exports.PICTURE + blob.sha256)
        return await self._blobs.get(blob)


async def _requests(blobs: Blobs, history: Sequence[Recorded]) -> AsyncIterator[Member]:
    """For the page, which has no builder. A turn holds only what it does not share with the last."""
    source, last_turn = _WithoutPictures(blobs, history), (0, b"")
    for at, request, earlier in requests_in(history):
        with suppress(MissingBlob):
            body = await build(source, request, earlier, await blobs.get(request.prompt))
            base_at, base = last_turn if earlier else (0, b"")
            shared = _shared_bytes(base, body)
            last_turn = (at, body) if earlier else last_turn
            yield _whole(f"{exports.REQUESTS}{at}", b"%d %d\n%b" % (base_at, shared, body[shared:]))


def _shared_bytes(one: bytes, other: bytes) -> int:
    """How many they both start with."""
    return bisect(range(1, len(one) + 1), False, key=lambda count: not other.startswith(one[:count]))


def _lines(values: Iterable[object]) -> bytes:
    return msgspec.json.Encoder().encode_lines(values)


def _whole(name: str, data: bytes) -> Member:
    return Member(name, len(data), data)
