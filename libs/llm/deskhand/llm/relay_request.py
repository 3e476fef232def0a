"""A request as files that a person or a program can answer with nothing else at hand."""

import base64
import json
from collections.abc import Sequence

from deskhand.llm.blocks import Block, blocks_in, image_blocks
from deskhand.llm.dialect import schema_in
from deskhand.llm.functions import functions_of, has_screen
from deskhand.llm.outgoing import Outgoing
from deskhand.llm.relay_reply import PROBLEM, REPLY

_INTRODUCTION = f"""\
# You are the {{role}}

Task {{task}} waits for the reply of {{model}}. Write it to `{REPLY}` in this folder.

- `new.md`: what is new since your last reply, with its pictures. Answer that.
- `conversation.md`: all of this conversation, the new part included.
- `request.json`: the same request as the Messages API would get it.
- `{PROBLEM}` appears if your reply cannot be read, and says why. Mend the reply and save it again.

A reply is taken once it has not changed for half a second. If you write it in stages, write it
under another name and rename it.

## How to reply
"""
_WITH_TOOLS = """\
Write any text first. Then, for each call, a line with CALL, the tool's name and its arguments as
JSON. Calls run in order. A reply with no call ends your attempt, and its text is your report.

    I will look at the folder.
    CALL bash {"command": "ls"}
"""
_PIXELS = "Coordinates are pixels of the whole screenshot, from its top left, even after a zoom.\n"


def request_files(outgoing: Outgoing) -> dict[str, bytes]:
    """By name. `request.md` comes last, so that whoever finds it finds the rest too."""
    body = json.loads(outgoing.body)
    messages, files = body["messages"], {}
    for number, image in enumerate(image_blocks(list(blocks_in(messages))), start=1):
        image["file"] = f"picture-{number:02}.png"
        files[image["file"]] = base64.b64decode(image["source"]["data"])
    calls = {block["id"]: block for block in blocks_in(messages) if block["type"] == "tool_use"}
    last_reply = max((at for at, each in enumerate(messages) if each["role"] == "assistant"), default=-1)
    texts = {
        "conversation.md": _messages(messages, calls),
        "new.md": _messages(messages[last_reply + 1 :], calls),
        "request.md": _instructions(outgoing, body),
    }
    return files | {"request.json": outgoing.body} | {name: text.encode() for name, text in texts.items()}


def _instructions(outgoing: Outgoing, body: Block) -> str:
    tools = outgoing.setup.get("tools", [])
    parts = [_INTRODUCTION.format(role=outgoing.role, task=outgoing.task_id, model=outgoing.model.name)]
    if schema := schema_in(outgoing.setup):
        parts.append(f"Write one JSON object that fits this schema:\n\n{json.dumps(schema)}\n")
    else:
        parts.append(_WITH_TOOLS if tools else "Write plain text.\n")
    if has_screen(tools) and not outgoing.dialect.thousandths:
        parts.append(_PIXELS)
    parts += ["## System prompt\n", *(f"{block['text']}\n" for block in body["system"])]
    if tools:
        parts += [
            "## Tools\n\n`?` marks an argument that may be left out.\n",
            *map(_tool, functions_of(tools)),
        ]
    return "\n".join(parts)


def _tool(function: Block) -> str:
    parameters = function["parameters"]
    lines = [f"- `{function['name']}`: {function['description']}"]
    for name, schema in parameters["properties"].items():
        mark = "" if name in parameters.get("required", ()) else "?"
        told = schema.get("description") or " | ".join(map(str, schema.get("enum", ())))
        lines.append(f"  - `{name}`{mark} ({schema.get('type', 'any')}): {told}")
    return "\n".join(lines)


def _messages(messages: Sequence[Block], calls: dict[str, Block]) -> str:
    parts = []
    for message in messages:
        parts.append("# You replied" if message["role"] == "assistant" else "# To you")
        parts += [told for block in message["content"] if (told := _block(block, calls))]
    return "\n\n".join(parts) + "\n"


def _block(block: Block, calls: dict[str, Block]) -> str:
    match block["type"]:
        case "text":
            return str(block["text"])
        case "image":
            return f"![picture]({block['file']})"
        case "tool_use":
            return f"CALL {block['name']} {json.dumps(block['input'], ensure_ascii=False)}"
        case "tool_result":
            kind = "Error from" if block.get("is_error") else "Result of"
            # Quoted, so that what a computer printed cannot pass for a heading or a message.
            lines = [line for part in block["content"] for line in _block(part, calls).splitlines()]
            return "\n".join([f"## {kind} {calls[block['tool_use_id']]['name']}", *(f"> {x}" for x in lines)])
        case _:
            return ""
