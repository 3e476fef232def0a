"""The executor's tools, and how a call to one becomes something to do."""

from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta, Struct

from deskhand.events.actions import Action, Bash, EditorAction, ScreenAction
from deskhand.events.values import Call

COMPUTER = "computer"
_EDITOR = "str_replace_based_edit_tool"
_TAKE_OVER = "ask_user_to_take_over"
_MAX_INPUT_BYTES = 800_000  # A command has to fit in one message on the bus.

_ON_A_COMPUTER: list[dict[str, Any]] = [
    {"type": "computer_toolset_20260801"},
    {"type": "bash_20250124", "name": "bash"},
    {"type": "text_editor_20250728", "name": _EDITOR},
]
_ALWAYS: list[dict[str, Any]] = [
    {
        "name": _TAKE_OVER,
        "description": (
            "Stop and wait for the person who gave the task. Use it only when you cannot go on without them: "
            "a login, a CAPTCHA, a missing fact or a choice that is theirs. You go on when they answer."
        ),
        "input_schema": {
            "type": "object",
            "properties": {"reason": {"type": "string", "description": "Exactly what you need from them."}},
            "required": ["reason"],
            "additionalProperties": False,
        },
    }
]


class AskForHelp(Struct, frozen=True):
    reason: Annotated[str, Meta(pattern=r"\S")]


class BadCall(Exception):
    """The message is for the model, and says how to call it properly."""


def tool_definitions(has_computer: bool) -> list[dict[str, Any]]:
    return _ON_A_COMPUTER + _ALWAYS if has_computer else _ALWAYS


def parse(call: Call, has_computer: bool) -> Action | AskForHelp:
    if (call.toolset, call.name) == (None, _TAKE_OVER):
        asked: AskForHelp = _convert(call, AskForHelp, call.input)
        return asked
    if not has_computer:
        raise BadCall(f"This task has no computer, so there is no tool {call.name}. Answer in text.")
    if len(msgspec.json.encode(call.input)) > _MAX_INPUT_BYTES:
        raise BadCall(f"The input is over {_MAX_INPUT_BYTES} bytes. Send it in several smaller calls.")
    fields = {name: value for name, value in call.input.items() if value is not None}
    if call.toolset == COMPUTER:
        return _one_of(ScreenAction, call.name, call, fields)
    if (call.toolset, call.name) == (None, _EDITOR):
        return _one_of(EditorAction, fields.pop("command", None), call, fields)
    if (call.toolset, call.name) == (None, "bash"):
        bash: Bash = _convert(call, Bash, fields)
        if bash.command is None and not bash.restart:
            raise BadCall('bash needs a "command", or "restart": true.')
        return bash
    raise BadCall(f"There is no tool {call.name}. Use the computer, bash, {_EDITOR} or {_TAKE_OVER}.")


def _one_of(union: object, name: object, call: Call, fields: dict[str, Any]) -> Action:
    kinds = {kind.__struct_config__.tag: kind for kind in get_args(union)}
    if not isinstance(name, str) or name not in kinds:
        raise BadCall(f"There is no {name!r} in {call.toolset or call.name}. Use one of: {', '.join(kinds)}.")
    action: Action = _convert(call, kinds[name], fields)
    return action


def _convert(call: Call, kind: Any, fields: dict[str, Any]) -> Any:
    try:
        return msgspec.convert(fields, kind, strict=False)
    except msgspec.ValidationError as error:
        raise BadCall(f"The input of {call.name} is not valid: {error}. Correct it and call again.") from None
