"""From stored parts to a request's bytes. Sending and replaying both come through here.

All wording is rendered once and stored, so this only joins parts. Stored requests name the `BUILDER`
that made them: a change to the joining needs a new number, and has to keep the old way for the old.
"""

import base64
import hashlib
from collections.abc import AsyncIterator, Sequence
from typing import Any

import msgspec

from deskhand.events.envelope import NewerEvent, Recorded
from deskhand.events.task import Exchange
from deskhand.events.task_events import ModelReplied
from deskhand.events.values import Blob, Request
from deskhand.store.blobs import Blobs

BUILDER = 1
Block = dict[str, Any]

_THINKING = ("thinking", "redacted_thinking")


class AlteredRequest(Exception):
    pass


def text_block(text: str) -> Block:
    return {"type": "text", "text": text}


def image_block(png: Blob) -> Block:
    """Stands for the picture in a stored prompt, so that its bytes are kept only once."""
    return {"type": "image", "source": {"type": "blob", "sha256": png.sha256, "size": png.size}}


def images_in(blocks: Sequence[Block]) -> list[Blob]:
    return [_blob_of(image) for image in _image_blocks(blocks)]


async def inline_images(blobs: Blobs, blocks: list[Block]) -> list[Block]:
    for image in _image_blocks(blocks):
        data = base64.b64encode(await blobs.get(_blob_of(image))).decode()
        image["source"] = {"type": "base64", "media_type": "image/png", "data": data}
    return blocks


async def load_blocks(blobs: Blobs, blob: Blob) -> list[Block]:
    return msgspec.json.decode(await blobs.get(blob), type=list[Block])


async def build(blobs: Blobs, request: Request, earlier: Sequence[Exchange]) -> bytes:
    if request.builder != BUILDER:
        raise NewerEvent("This request was built by a newer deskhand. Upgrade this one.")
    messages: list[Block] = []
    for exchange in (*earlier, Exchange(0, request.prompt, None)):
        prompt = await inline_images(blobs, await load_blocks(blobs, exchange.prompt))
        messages.append({"role": "user", "content": prompt})
        if exchange.blocks:
            blocks = await load_blocks(blobs, exchange.blocks)
            if exchange.version <= request.thinking_after:
                blocks = [block for block in blocks if block["type"] not in _THINKING]
            messages.append({"role": "assistant", "content": blocks})
    setup = msgspec.json.decode(await blobs.get(request.setup))
    prompts = [message["content"] for message in messages if message["role"] == "user"]
    for content in (setup["system"], *prompts[-2:]):
        content[-1]["cache_control"] = {"type": "ephemeral"}
    head = {"model": request.model, "max_tokens": request.max_tokens, "stream": True}
    return msgspec.json.encode(head | setup | {"messages": messages})


def digest(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()


async def rebuild_requests(blobs: Blobs, history: Sequence[Recorded]) -> AsyncIterator[bytes]:
    """Every request that got a reply. It follows the replies' own links, and needs no task state."""
    conversations: dict[int | None, tuple[Exchange, ...]] = {None: ()}
    for recorded in history:
        if not isinstance(reply := recorded.event, ModelReplied):
            continue
        earlier = conversations[reply.request.previous]
        body = await build(blobs, reply.request, earlier)
        if digest(body) != reply.request.sha256:
            raise AlteredRequest(f"The request at version {recorded.version} does not match its hash.")
        exchange = Exchange(recorded.version, reply.request.prompt, None if reply.flaw else reply.blocks)
        conversations[recorded.version] = (*earlier, exchange)
        yield body


def _image_blocks(blocks: Sequence[Block]) -> list[Block]:
    inner = (block["content"] if block["type"] == "tool_result" else [block] for block in blocks)
    return [block for content in inner for block in content if block["type"] == "image"]


def _blob_of(image: Block) -> Blob:
    return Blob(image["source"]["sha256"], image["source"]["size"])
