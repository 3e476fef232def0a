"""Turning a scripted reply into the message that the API would return."""

from .content import THINKING_TYPES, Json
from .models import MODELS, SINGLE_TOOL_BETAS
from .rejection import new_id
from .replies import Reply
from .signatures import ThinkingChain
from .usage import PromptCache, block_tokens


def compose(reply: Reply, body: Json, cache: PromptCache) -> Json:
    content = content_of(reply, body)
    output_tokens = max(1, sum(block_tokens(block, MODELS[body["model"]]) for block in content))
    stop_sequences = body.get("stop_sequences") if reply.stop_reason == "stop_sequence" else None
    return {
        "id": new_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": body["model"],
        "content": content,
        "stop_reason": reply.stop_reason,
        "stop_sequence": stop_sequences[0] if stop_sequences else None,
        "stop_details": stop_details_of(reply),
        "usage": {**cache.charge(body), "output_tokens": output_tokens, **reply.usage},
    }


def content_of(reply: Reply, body: Json) -> list[Json]:
    thinks = reply.thinking is not None and body.get("thinking", {}).get("type") != "disabled"
    leading = [{"type": "thinking", "thinking": reply.thinking}] if thinks else []
    chain = ThinkingChain(body)
    return [finish_block(block, body, chain) for block in [*leading, *reply.blocks]]


def finish_block(block: Json, body: Json, chain: ThinkingChain) -> Json:
    if block["type"] in THINKING_TYPES:
        return chain.sign(block)
    if block["type"] != "tool_use":
        return block
    call = {**block, "id": block.get("id") or new_id("toolu")}
    has_single_tool = any(tool.get("type") in SINGLE_TOOL_BETAS for tool in body.get("tools", []))
    if has_single_tool and call.pop("toolset_name", None):
        return {**call, "name": "computer", "input": {"action": call["name"], **call["input"]}}
    return call


def stop_details_of(reply: Reply) -> Json | None:
    if reply.stop_reason != "refusal":
        return reply.stop_details
    return {"type": "refusal", "category": None, "explanation": None, **(reply.stop_details or {})}
