"""The executor's tools, and how a call to one becomes something to do."""

from collections.abc import Collection
from typing import Annotated, Any, TypeVar, get_args

import msgspec
from msgspec import Meta, Struct

from deskhand.events import actions
from deskhand.events.actions import Action
from deskhand.events.values import Ability, Call

T = TypeVar("T")

COMPUTER = "computer"
ASK_FOR_HELP, REQUEST_APPROVAL = "ask_user_to_take_over", "request_approval"
EDITOR = "str_replace_based_edit_tool"
_MAX_INPUT_BYTES = 800_000  # A command has to fit in one message on the bus.


class AskForHelp(Struct, frozen=True):
    reason: Annotated[str, Meta(pattern=r"\S")]
    computer: str = ""


class RequestApproval(Struct, frozen=True):
    reason: str


ToPerson = AskForHelp | RequestApproval


class BadCall(Exception):
    """The message is for the model, and says how to call it properly."""


class _Tool(Struct, frozen=True):
    definition: dict[str, Any]
    kind: Any  # What its input converts to.
    needs: Ability | None = None


def _custom(name: str, kind: type[Struct], needs: Ability | None, description: str, **inputs: str) -> _Tool:
    fields = [field for field in msgspec.structs.fields(kind) if field.name in inputs]
    properties = {
        field.name: {"type": "string" if field.required else "integer", "description": inputs[field.name]}
        for field in fields
    }
    required = [field.name for field in fields if field.required]
    schema = {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
    return _Tool({"name": name, "description": description, "input_schema": schema}, kind, needs)


_RUNS = "in the shell's folder and environment, and get its output. Only files last between runs."
_TOOLS = (
    _Tool({"type": "bash_20250124", "name": "bash"}, actions.Bash, "shell"),
    _Tool({"type": "text_editor_20250728", "name": EDITOR}, actions.EditorAction, "shell"),
    _custom("run_python", actions.RunPython, "shell", f"Run Python 3 {_RUNS}", code="The whole program."),
    _custom(
        "run_node", actions.RunNode, "shell", f"Run JavaScript with Node {_RUNS}", code="The whole program."
    ),
    _custom(
        "browser_open",
        actions.BrowserOpen,
        "browser",
        "Open an address in the browser on the screen, starting it if need be, and wait for it to load.",
        url="With its scheme, such as https://.",
    ),
    _custom(
        "browser_text",
        actions.BrowserText,
        "browser",
        "Read the title, address and text of the page in the visible tab, the part out of view included.",
        offset="Where to go on in a long page, as the last result said.",
    ),
    _custom(
        "browser_controls",
        actions.BrowserControls,
        "browser",
        "List the links, buttons and fields of the visible tab, with their places on the screen.",
    ),
    _custom(
        ASK_FOR_HELP,
        AskForHelp,
        None,
        "Stop and wait for the person who gave the task. Use it only when you cannot go on without them: "
        "a login, a CAPTCHA, a missing fact or a choice that is theirs. You go on when they answer.",
        reason="Exactly what you need from them.",
    ),
    _custom(
        REQUEST_APPROVAL,
        RequestApproval,
        None,
        "Have the person approve the other calls in this same reply. None of them runs until they do, and "
        "none runs if they refuse. Use it before paying, sending, publishing or deleting where the task "
        "leaves doubt, and wherever the task says to ask first.",
        reason="What the calls will do, in the person's terms, with the amounts and names that matter.",
    ),
)


def tool_definitions(abilities: Collection[Ability] | None) -> list[dict[str, Any]]:
    """`abilities` is None for a task with no computer."""
    screen = [] if abilities is None else [{"type": "computer_toolset_20260801"}]
    return [*screen, *(tool.definition for tool in _available(abilities).values())]


def tool_names() -> list[str]:
    """All that a call can be named, and the toolset."""
    return [*(tool.definition["name"] for tool in _TOOLS), COMPUTER, *screen_actions()]


def screen_actions() -> list[str]:
    return [str(kind.__struct_config__.tag) for kind in get_args(actions.ScreenAction)]


def works_the_screen(call: Call) -> bool:
    return call.toolset == COMPUTER or call.name == "browser_open"


def parse(call: Call, abilities: Collection[Ability] | None) -> Action | ToPerson:
    fields = fields_of(call)
    if call.toolset == COMPUTER and abilities is not None:
        return convert(call, _member(actions.ScreenAction, call.name, call), fields)
    tools = _available(abilities)
    if call.toolset or call.name not in tools:
        others = "This task has no computer" if abilities is None else f"Use the computer, {', '.join(tools)}"
        raise BadCall(f"There is no tool {call.name} here. {others}.")
    if call.name == EDITOR:
        return convert(call, _member(actions.EditorAction, fields.pop("command", None), call), fields)
    action: Action | ToPerson = convert(call, tools[call.name].kind, fields)
    if action == actions.Bash():
        raise BadCall('bash needs a "command", or "restart": true.')
    return action


def fields_of(call: Call) -> dict[str, Any]:
    if len(msgspec.json.encode(call.input)) > _MAX_INPUT_BYTES:
        raise BadCall(f"The input is over {_MAX_INPUT_BYTES} bytes. Send it in several smaller calls.")
    return {name: value for name, value in call.input.items() if value is not None}


def _available(abilities: Collection[Ability] | None) -> dict[str, _Tool]:
    return {tool.definition["name"]: tool for tool in _TOOLS if tool.needs in (None, *(abilities or ()))}


def _member(union: object, name: object, call: Call) -> type[Action]:
    kinds: dict[str, type[Action]] = {kind.__struct_config__.tag: kind for kind in get_args(union)}
    if not isinstance(name, str) or name not in kinds:
        raise BadCall(f"There is no {name!r} in {call.toolset or call.name}. Use one of: {', '.join(kinds)}.")
    return kinds[name]


def convert(call: Call, kind: type[T], fields: dict[str, Any]) -> T:
    try:
        return msgspec.convert(fields, kind, strict=False)
    except msgspec.ValidationError as error:
        raise BadCall(f"The input of {call.name} is not valid: {error}. Correct it and call again.") from None
