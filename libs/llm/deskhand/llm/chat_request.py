"""A stored conversation as a request to /chat/completions. Stored requests rebuild through this."""

from collections.abc import Sequence
from typing import Any

import msgspec

from deskhand.llm.blocks import Block, text_block
from deskhand.llm.dialect import ADDED, Dialect, schema_in

# Holds arguments that were not a JSON object. No action has such a field, so the call gets an error.
UNREADABLE = "arguments_that_are_not_valid_json"

# Gemini refuses a call without a signature, and takes this for one that another model made.
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


class Kept(msgspec.Struct, omit_defaults=True):
    """What a server wants back with its reply. It is stored as a thinking block's signature."""

    reasoning_content: bool = False
    extra_content: dict[str, Any] = {}  # By the call's id.


def chat_request(dialect: Dialect, head: Block, setup: Block, messages: Sequence[Block]) -> Block:
    added = setup.get(ADDED, {})
    system = "\n\n".join([*(block["text"] for block in setup["system"]), *added.get("notes", [])])
    body = {"model": head["model"], dialect.output_tokens_field: head["max_tokens"], "stream": True}
    body["stream_options"] = {"include_usage": True}
    if functions := added.get("functions"):
        body["tools"] = [{"type": "function", "function": function} for function in functions]
    if dialect.json_schema and (schema := schema_in(setup)):
        body["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
    body |= added.get("extra_body", {})
    return body | {"messages": [{"role": "system", "content": system}, *_messages(dialect, messages)]}


def _messages(dialect: Dialect, messages: Sequence[Block]) -> list[Block]:
    chat: list[Block] = []
    unanswered: list[Block] = []  # Many chat templates refuse two user messages in a row.
    for message in messages:
        if message["role"] == "user":
            unanswered += message["content"]
        else:
            chat += [*_told(unanswered), _said(dialect, message["content"])]
            unanswered = []
    return chat + _told(unanswered)


def _told(blocks: Sequence[Block]) -> list[Block]:
    """A tool message may hold only text, so its pictures follow in a user message."""
    results, parts = [], []
    for block in blocks:
        if block["type"] != "tool_result":
            parts.append(block)
            continue
        pictures = [part for part in block["content"] if part["type"] == "image"]
        text = "\n".join(filter(None, [_text(block["content"]), "[A picture follows.]" if pictures else ""]))
        content = f"Error: {text}" if block.get("is_error") else text
        results.append({"role": "tool", "tool_call_id": block["tool_use_id"], "content": content})
        if pictures:
            parts += [text_block(f"The picture for call {block['tool_use_id']}:"), *pictures]
    if any(part["type"] == "image" for part in parts):
        return [*results, {"role": "user", "content": [_part(part) for part in parts]}]
    return [*results, {"role": "user", "content": _text(parts)}] if parts else results


def _part(block: Block) -> Block:
    if block["type"] != "image":
        return block
    return {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{block['source']['data']}"}}


def _said(dialect: Dialect, blocks: Sequence[Block]) -> Block:
    message: Block = {"role": "assistant", "content": _text(blocks) or None}
    thinking = next((block for block in blocks if block["type"] == "thinking"), None)
    kept = msgspec.json.decode(thinking["signature"], type=Kept) if thinking else Kept()
    if thinking and kept.reasoning_content:
        message["reasoning_content"] = thinking["thinking"]
    if calls := [_call(block, kept) for block in blocks if block["type"] == "tool_use"]:
        if dialect.signed_calls:
            calls[0].setdefault("extra_content", _UNSIGNED)
        message["tool_calls"] = calls
    return message


def _call(block: Block, kept: Kept) -> Block:
    arguments = {} if UNREADABLE in block["input"] else block["input"]
    function = {"name": block["name"], "arguments": msgspec.json.encode(arguments).decode()}
    call = {"id": block["id"], "type": "function", "function": function}
    extra = kept.extra_content.get(block["id"])
    return call | {"extra_content": extra} if extra else call


def _text(blocks: Sequence[Block]) -> str:
    return "\n\n".join(block["text"] for block in blocks if block["type"] == "text")
