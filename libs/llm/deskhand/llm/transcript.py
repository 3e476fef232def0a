"""From stored parts to a request's bytes. Sending and replaying both come through here.

All wording is rendered once and stored, so this only joins parts. Stored requests name the `BUILDER`
that made them: a change to the joining needs a new number, and has to keep the old way for the old.
"""

import base64
import hashlib
from collections.abc import AsyncIterator, Iterator, Sequence
from typing import Protocol

import msgspec

from deskhand.events.envelope import NewerEvent, Recorded
from deskhand.events.task import Exchange
from deskhand.events.task_events import ModelReplied
from deskhand.events.values import Blob, Request
from deskhand.llm.blocks import THINKING, blocks_in, image_blocks
from deskhand.llm.blocks import Block as Block
from deskhand.llm.blocks import image_block as image_block
from deskhand.llm.blocks import text_block as text_block
from deskhand.llm.chat_request import chat_request
from deskhand.llm.dialect import ADDED, Dialect
from deskhand.llm.functions import TOOLSET
from deskhand.llm.older_tools import to_single_tool
from deskhand.llm.places import to_thousandths

BUILDER = 2  # It adds dialects. A request that needs none is built, and numbered, as by builder 1.


class BlobSource(Protocol):
    """The store, or an export."""

    async def get(self, blob: Blob) -> bytes: ...


class BlobStore(BlobSource, Protocol):
    async def put(self, data: bytes) -> Blob: ...


class AlteredRequest(Exception):
    pass


def images_in(blocks: Sequence[Block]) -> list[Blob]:
    return [_blob_of(image) for image in image_blocks(blocks)]


async def inline_images(blobs: BlobSource, blocks: list[Block]) -> list[Block]:
    for image in image_blocks(blocks):
        data = base64.b64encode(await blobs.get(_blob_of(image))).decode()
        image["source"] = {"type": "base64", "media_type": "image/png", "data": data}
    return blocks


async def load_blocks(blobs: BlobSource, blob: Blob) -> list[Block]:
    return msgspec.json.decode(await blobs.get(blob), type=list[Block])


async def build(blobs: BlobSource, request: Request, earlier: Sequence[Exchange], prompt: bytes) -> bytes:
    """`prompt` holds the bytes of the request's own, which need not be stored yet."""
    if request.builder > BUILDER:
        raise NewerEvent("This request was built by a newer deskhand. Upgrade this one.")
    dialect = msgspec.convert(request.dialect, Dialect)
    messages: list[Block] = []
    for exchange in earlier:
        messages.append({"role": "user", "content": await load_blocks(blobs, exchange.prompt)})
        if exchange.blocks:
            blocks = await load_blocks(blobs, exchange.blocks)
            if exchange.version <= request.thinking_after:
                blocks = [block for block in blocks if block["type"] not in THINKING]
            messages.append({"role": "assistant", "content": blocks})
    messages.append({"role": "user", "content": msgspec.json.decode(prompt)})
    everything = list(blocks_in(messages))
    if dialect.newest_images is not None:
        for image in image_blocks(everything)[: -dialect.newest_images or None]:
            image.clear()
            image |= text_block("[Picture left out.]")
    await inline_images(blobs, everything)
    setup = msgspec.json.decode(await blobs.get(request.setup))
    return encode(dialect, request.model, request.max_tokens, setup, messages)


def encode(dialect: Dialect, model: str, max_tokens: int, setup: Block, messages: list[Block]) -> bytes:
    """It changes `setup` and `messages` as it goes."""
    head = {"model": dialect.served_as or model, "max_tokens": max_tokens, "stream": True}
    if dialect.thousandths and dialect.screen:
        to_thousandths(messages, dialect.screen)
    if dialect.protocol == "chat":
        return msgspec.json.encode(chat_request(dialect, head, setup, messages))
    added = setup.pop(ADDED, {})
    setup["system"] += map(text_block, added.get("notes", []))
    if dialect.computer_tool != TOOLSET:
        setup["tools"] = to_single_tool(dialect, setup["tools"], messages)
    if not dialect.thinking:
        setup.pop("thinking", None)
    if not dialect.json_schema:
        setup.pop("output_config", None)
    for name, value in added.get("extra_body", {}).items():  # An effort must not displace the schema.
        setup[name] = setup.get(name, {}) | value if name == "output_config" else value
    prompts = [message["content"] for message in messages if message["role"] == "user"]
    for content in (setup["system"], *prompts[-2:]):
        content[-1]["cache_control"] = {"type": "ephemeral"}
    return msgspec.json.encode(head | setup | {"messages": messages})


def digest(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()


async def rebuild_requests(blobs: BlobSource, history: Sequence[Recorded]) -> AsyncIterator[bytes]:
    """Every request that got a reply."""
    for version, request, earlier in requests_in(history):
        yield await rebuilt(blobs, version, request, earlier)


async def rebuild_request(blobs: BlobSource, history: Sequence[Recorded], version: int) -> bytes | None:
    """None unless the event at `version` is a reply."""
    found = next((each for each in requests_in(history) if each[0] == version), None)
    return await rebuilt(blobs, *found) if found else None


def requests_in(history: Sequence[Recorded]) -> Iterator[tuple[int, Request, tuple[Exchange, ...]]]:
    """It follows the replies' own links, and needs no task state."""
    links: dict[int, tuple[Exchange, int | None]] = {}
    for recorded in history:
        if not isinstance(reply := recorded.event, ModelReplied):
            continue
        earlier, previous = [], reply.request.previous
        while previous is not None:
            before, previous = links[previous]
            earlier.append(before)
        exchange = Exchange(recorded.version, reply.request.prompt, None if reply.flaw else reply.blocks)
        links[recorded.version] = exchange, reply.request.previous
        yield recorded.version, reply.request, tuple(reversed(earlier))


async def rebuilt(blobs: BlobSource, version: int, request: Request, earlier: Sequence[Exchange]) -> bytes:
    body = await build(blobs, request, earlier, await blobs.get(request.prompt))
    if digest(body) != request.sha256:
        raise AlteredRequest(f"The request at version {version} does not match its hash.")
    return body


def _blob_of(image: Block) -> Blob:
    return Blob(image["source"]["sha256"], image["source"]["size"])
