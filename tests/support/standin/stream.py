"""A message as server-sent events, whole or spoiled."""

import json
from collections.abc import Callable, Iterator

from .content import Json

MIN_FRAGMENT_CHARS = 7
MAX_FRAGMENTS = 20  # The SDK parses a call's input anew after each one.

Spoil = Callable[[str], str]


def whole_events(message: Json) -> list[Json]:
    content = message["content"]
    ran_out_in_call = message["stop_reason"] == "max_tokens" and content and content[-1]["type"] == "tool_use"
    return events(message, cut_short if ran_out_in_call else None)


def events_with_broken_input(message: Json) -> list[Json]:
    return events(message, lambda payload: payload[:-1] + ",,}")


def events_cut_short(message: Json) -> list[Json]:
    if not message["content"]:
        return opening(message)
    spoiled = events(message, cut_short)
    return spoiled[: spoiled.index({"type": "content_block_stop", "index": block_to_spoil(message)})]


def cut_short(payload: str) -> str:
    """Stop inside the first value, where what is left still looks sane: [640,400] becomes [64."""
    value_start = payload.find(":") + 1
    return payload[: value_start + (len(payload) - value_start) // 3]


def block_to_spoil(message: Json) -> int:
    calls = [index for index, block in enumerate(message["content"]) if block["type"] == "tool_use"]
    return max(calls, default=len(message["content"]) - 1)


def events(message: Json, spoil: Spoil | None) -> list[Json]:
    spoiled = block_to_spoil(message)
    blocks = [
        event
        for index, block in enumerate(message["content"])
        for event in block_events(index, block, spoil if spoil and index == spoiled else str)
    ]
    return [*opening(message), *blocks, *closing(message)]


def opening(message: Json) -> list[Json]:
    unfinished = {"content": [], "stop_reason": None, "stop_sequence": None, "stop_details": None}
    usage = {**message["usage"], "output_tokens": 1}
    return [{"type": "message_start", "message": {**message, **unfinished, "usage": usage}}, {"type": "ping"}]


def closing(message: Json) -> list[Json]:
    delta = {key: message[key] for key in ("stop_reason", "stop_sequence", "stop_details")}
    usage = {"output_tokens": message["usage"]["output_tokens"]}
    return [{"type": "message_delta", "delta": delta, "usage": usage}, {"type": "message_stop"}]


def block_events(index: int, block: Json, spoil: Spoil) -> Iterator[Json]:
    blanks, deltas = split_block(block, spoil)
    yield {"type": "content_block_start", "index": index, "content_block": {**block, **blanks}}
    yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
    yield {"type": "content_block_stop", "index": index}


def split_block(block: Json, spoil: Spoil) -> tuple[Json, list[Json]]:
    """The fields that start out blank, and the deltas that fill them."""
    match block["type"]:
        case "text":
            return {"text": ""}, [{"type": "text_delta", "text": p} for p in fragments(spoil(block["text"]))]
        case "thinking":
            deltas = [{"type": "thinking_delta", "thinking": p} for p in fragments(spoil(block["thinking"]))]
            signature = {"type": "signature_delta", "signature": block["signature"]}
            return {"thinking": "", "signature": ""}, [*deltas, signature]
        case "tool_use":
            payload = spoil(json.dumps(block["input"], separators=(",", ":")))
            pieces = [payload] if block.get("toolset_name") else ["", *fragments(payload)]
            return {"input": {}}, [{"type": "input_json_delta", "partial_json": p} for p in pieces]
        case _:
            return {}, []


def fragments(text: str) -> list[str]:
    size = max(MIN_FRAGMENT_CHARS, len(text) // MAX_FRAGMENTS + 1)
    return [text[start : start + size] for start in range(0, len(text), size)]


def encode_event(event: Json) -> bytes:
    # Escaping to ASCII is what lets NUL and lone surrogates travel.
    return f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()
