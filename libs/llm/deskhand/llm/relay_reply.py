"""Reads a reply that was written by hand: text, then a line for each call."""

import re

from deskhand.llm.blocks import Block, text_block
from deskhand.llm.dialect import schema_in
from deskhand.llm.functions import COMPUTER_ACTIONS, functions_of
from deskhand.llm.older_tools import as_tool_name
from deskhand.llm.outgoing import Outgoing
from deskhand.llm.replies import Malformed, json_in
from deskhand.llm.streamed import parse_input
from deskhand.runtime.text import shorten
from deskhand.tools.catalog import COMPUTER

REPLY, PROBLEM = "reply.txt", "problem.txt"

_CALL = re.compile(r"^[ \t]*CALL\b", re.MULTILINE)
_NAME_AND_ARGUMENTS = re.compile(r"\s*([^\s{]*)(.*)", re.DOTALL)
_HOW = 'A call is a line such as CALL key {"text": "Return"}, and all text goes before the first call.'


def read_reply(text: str, outgoing: Outgoing) -> list[Block]:
    """Raises `Malformed` for a slip of the pen. A call that is merely wrong gets its usual error result."""
    if not text.strip():
        raise Malformed("It is empty.")
    if schema := schema_in(outgoing.setup):
        _require_fit(text, schema)
    names = [function["name"] for function in functions_of(outgoing.setup.get("tools", []))]
    if not names:
        return [text_block(text.strip())]
    said, *calls = _CALL.split(text)
    if unmarked := re.search(rf"^\s*(call +)?({'|'.join(names)}) *(\{{|$)", said, re.MULTILINE):
        raise Malformed(f"{unmarked[2]} looks like a call without the word CALL. {_HOW}")
    uses = [_call(source, f"relay_{outgoing.version}_{n}", names) for n, source in enumerate(calls, start=1)]
    return [text_block(said.strip()), *uses] if said.strip() else uses


def _call(source: str, id_: str, names: list[str]) -> Block:
    name, written = _NAME_AND_ARGUMENTS.findall(source)[0]
    try:
        arguments = parse_input(written.strip() or "{}")
    except ValueError as error:
        raise Malformed(f"The arguments of {name[:64]} are not JSON: {error}. {_HOW}") from None
    if not name or not isinstance(arguments, dict):
        raise Malformed(f"A call needs a tool's name, and its arguments as a JSON object. {_HOW}")
    call = {"type": "tool_use", "id": id_, "name": as_tool_name(name), "input": arguments}
    return call | {"toolset_name": COMPUTER} if name in COMPUTER_ACTIONS and name in names else call


def _require_fit(text: str, schema: Block) -> None:
    from jsonschema import Draft202012Validator

    try:
        errors = list(Draft202012Validator(schema).iter_errors(json_in(text)))
    except (ValueError, RecursionError) as error:
        raise Malformed(f"It is not the JSON that was asked for: {error}.") from None
    if errors:
        raise Malformed(
            " ".join(f"At {each.json_path}: {shorten(each.message, 300)}." for each in errors[:5])
        )
