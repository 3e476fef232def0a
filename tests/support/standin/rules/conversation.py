"""The order and content of messages, and the pairing of tool calls with their results."""

from collections import Counter
from itertools import takewhile

from ..content import Json, as_blocks, inner_blocks, walk, walk_messages
from ..rejection import require

AUTHOR_OF_BLOCK = {
    "thinking": "assistant",
    "redacted_thinking": "assistant",
    "tool_use": "assistant",
    "tool_result": "user",
}


def check_conversation(body: Json) -> None:
    messages = body["messages"]
    require(messages, "messages: at least one message is required")
    require(
        messages[-1]["role"] != "assistant",
        "This model does not support assistant message prefill. "
        "The conversation must end with a user message.",
    )
    for index, message in enumerate(messages):
        check_message(message, f"messages.{index}")
    for path, block in [*walk(body.get("system"), "system"), *walk_messages(messages)]:
        if block["type"] == "text":
            require(block["text"].strip(), f"{path}: text content blocks must contain non-whitespace text")
    check_call_ids(messages)
    check_tool_rounds(messages)


def check_message(message: Json, path: str) -> None:
    require(message["content"], f"{path}: all messages must have non-empty content")
    for block in as_blocks(message["content"]):
        author = AUTHOR_OF_BLOCK.get(block["type"], message["role"])
        require(author == message["role"], f"{path}: `{block['type']}` blocks belong in {author} messages")


def check_call_ids(messages: list[Json]) -> None:
    ids = Counter(block["id"] for _, block in walk_messages(messages) if block["type"] == "tool_use")
    repeated = [id_ for id_, count in ids.items() if count > 1]
    require(not repeated, f"messages: `tool_use` ids must be unique: {', '.join(repeated)}")


def check_tool_rounds(messages: list[Json]) -> None:
    calls: dict[str, Json] = {}
    for index, message in enumerate(messages):
        blocks = as_blocks(message["content"])
        if message["role"] == "assistant":
            calls |= {block["id"]: block for block in blocks if block["type"] == "tool_use"}
        else:
            check_answers(calls, blocks, f"messages.{index}")
            calls = {}


def check_answers(calls: dict[str, Json], blocks: list[Json], path: str) -> None:
    results = list(takewhile(is_result, blocks))
    require(
        not any(map(is_result, blocks[len(results) :])),
        f"{path}: `tool_result` blocks must come before any other content",
    )
    unanswered = dict(calls)
    for index, result in enumerate(results):
        id_, where = result["tool_use_id"], f"{path}.content.{index}"
        require(id_ in calls, f"{where}: unexpected `tool_use_id` found in `tool_result` blocks: {id_}")
        require(id_ in unanswered, f"{where}: each `tool_use` must have a single result: {id_}")
        check_result(result, unanswered.pop(id_), where)
    require(
        not unanswered,
        f"{path}: `tool_use` ids were found without `tool_result` blocks immediately after: "
        + ", ".join(unanswered),
    )


def is_result(block: Json) -> bool:
    return block["type"] == "tool_result"


def check_result(result: Json, call: Json, path: str) -> None:
    toolset = call.get("toolset_name")
    kinds = {block["type"] for block in inner_blocks(result)}
    require(result.get("toolset_name") == toolset, f"{path}.toolset_name: must be its call's, {toolset!r}")
    if toolset:
        require(kinds <= {"text", "image"}, f"{path}: a toolset member's result holds only text and images")
    if result.get("is_error"):
        require(kinds, f"{path}: content cannot be empty if `is_error` is true")
        require(kinds == {"text"}, f"{path}: all content must be type `text` if `is_error` is true")
