"""Thinking and calls that a server has left in a reply's text, since it did not know their markup."""

import json
import re
from collections.abc import Collection

from deskhand.llm.repair import loose_json

_OPEN, _CLOSE = "<tool_call>", "</tool_call>"
_FUNCTION = re.compile(r"\s*<function=([^>\s]+)>")
_PARAMETER = re.compile(r"<parameter=([^>\s]+)>\n?(.*?)\n?(?:</parameter>|\Z)", re.DOTALL)
_NAME = re.compile(r"""["']name["']\s*:\s*["']([^"']+)""")


def split_thinking(content: str) -> tuple[str, str]:
    """Some templates open the tag themselves, so that the reply only closes it."""
    thought, closed, text = content.partition("</think>")
    is_opened = content.lstrip().startswith("<think>")
    if is_opened or (closed and "<think>" not in thought and (thought.endswith("\n") or text[:1] in "\n{")):
        return thought.strip().removeprefix("<think>").strip(), text.strip()
    return "", content


def split_calls(text: str, names: Collection[str]) -> tuple[str, list[tuple[str, str]]]:
    """The text without its calls, and each one's name and arguments.

    Only calls that end the reply count. One that is merely quoted, from a page perhaps, stays text.
    """
    said, *tagged = text.strip().split(_OPEN)
    sources = [source.strip().removesuffix(_CLOSE).strip() for source in tagged]
    is_call = [source.startswith(("{", "<function=")) and _CLOSE not in source for source in sources]
    if sources and all(is_call) and (not said or said.endswith("\n") or text.rstrip().endswith(_CLOSE)):
        return said.strip(), [_tagged(source) for source in sources]
    whole = loose_json(text.strip().removeprefix("[TOOL_CALLS]").removeprefix("<|python_tag|>"))
    calls = [_call(each) for each in (whole if isinstance(whole, list) else [whole])]
    if calls and all(call and call[0] in names for call in calls):
        return "", [call for call in calls if call]
    return text, []


def _tagged(source: str) -> tuple[str, str]:
    if function := _FUNCTION.match(source):
        is_whole = source.endswith("</function>")
        return function[1], json.dumps(dict(_PARAMETER.findall(source))) if is_whole else source
    named = _NAME.search(source)
    return _call(loose_json(source)) or (named[1] if named else "", f"{_OPEN}{source}")


def _call(value: object) -> tuple[str, str] | None:
    match value:
        case {"function": dict() as function}:
            return _call(function)
        case {"name": str() as name, "arguments": arguments} | {
            "name": str() as name,
            "parameters": arguments,
        }:
            return name, arguments if isinstance(arguments, str) else json.dumps(arguments)
        case _:
            return None
