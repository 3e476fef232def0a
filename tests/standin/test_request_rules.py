"""What is refused in a request's headers, bytes, parameters and tools."""

import json
from typing import Any

import pytest
from anthropic.types import ComputerToolsetConfigsParam

from tests.standin.bodies import (
    BASH,
    HAIKU,
    HEADERS,
    OLD_HAIKU,
    SONNET,
    TOOLSET,
    Json,
    custom_tool,
    post,
    record,
    request,
    result,
    tool_round,
    user,
    without,
)
from tests.standin.pairs import Pair, assert_only_the_bad_one_is_refused
from tests.support.standin import StandIn

EDITOR = {"type": "text_editor_20250728", "name": "str_replace_based_edit_tool"}
SCREEN = {"name": "computer", "display_width_px": 1280, "display_height_px": 800}
MEMBERS = list(ComputerToolsetConfigsParam.__annotations__)


def field(name: str, good: Any, bad: Any, reason: str, **others: Any) -> Pair:
    return Pair(lambda value: request(**{name: value}, **others), good, bad, reason)


def missing(name: str) -> Pair:
    return Pair(lambda gone: without(request(), gone), None, name, f"{name}: Field required")


def extra(name: str) -> Pair:
    return Pair(lambda fields: request(**fields), {}, {name: 1}, f"{name}: Extra inputs")


def spelled(good: bytes, bad: bytes) -> Pair:
    template = json.dumps(request(user("Smile @"))).encode()
    return Pair(lambda spelling: template.replace(b"@", spelling), good, bad, "not valid JSON")


def tools(good: list[Json], bad: list[Json], reason: str) -> Pair:
    return field("tools", good, bad, reason)


def toolset_with(**fields: Any) -> Pair:
    return tools([TOOLSET], [{**TOOLSET, **fields}], "Extra inputs")


def disabling(members: list[str]) -> list[Json]:
    return [{**TOOLSET, "configs": {member: {"enabled": False} for member in members}}]


def padded_to(size: int) -> bytes:
    return json.dumps(request()).encode().ljust(size)


def thinking_off(model: str = HAIKU, effort: str = "high") -> Json:
    return request(model=model, thinking={"type": "disabled"}, output_config={"effort": effort})


def only_on(good: str, bad: str, reason: str, **fields: Any) -> Pair:
    return field("model", good, bad, reason, **fields)


ADAPTIVE = {"type": "adaptive", "display": "summarized"}
PAIRS = {
    "unknown model": only_on(SONNET, "claude-sonnet-9", "model: claude-sonnet-9")._replace(status=404),
    "body too large": Pair(padded_to, 32_000_000, 32_000_001, "maximum allowed", 413),
    "not JSON": spelled(b"", b'"'),
    "lone surrogate": spelled(rb"\ud83d\ude00 \\ud83d", rb"\ud83d"),
    "invalid UTF-8": spelled("é".encode(), b"\xe9"),
    "surrogate as UTF-8": spelled("😀".encode(), b"\xed\xa0\xbd"),
    "NaN": Pair(lambda n: tool_round(result(), input={"n": n}), 0.5, float("nan"), "NaN"),
    **{f"no {name}": missing(name) for name in ("model", "max_tokens", "messages")},
    "empty messages": field("messages", [user("Hi.")], [], "at least one message"),
    "max_tokens too high": field("max_tokens", 128_000, 128_001, "max_tokens"),
    "max_tokens zero": field("max_tokens", 1, 0, "max_tokens"),
    "max_tokens a boolean": field("max_tokens", 1, True, "valid integer"),
    "prompt too long": Pair(lambda n: request(user("word" * n)), 1_000_000, 1_000_001, "prompt is too long"),
    "small context": only_on(HAIKU, OLD_HAIKU, "prompt is too long", system="word" * 200_000),
    **{name: extra(name) for name in ("temperature", "top_p", "top_k", "task_id", "workspace_id")},
    "unknown effort": field("output_config", {"effort": "max"}, {"effort": "most"}, "output_config.effort"),
    "thinking enabled": field("thinking", ADAPTIVE, {"type": "enabled", "budget_tokens": 1024}, "enabled"),
    "thinking between tools": field("thinking", ADAPTIVE, {"type": "between_tools"}, "not supported"),
    "thinking disabled": Pair(thinking_off, HAIKU, SONNET, "not supported"),
    "thinking disabled at high effort": Pair(lambda e: thinking_off(effort=e), "high", "xhigh", "effort"),
    "any tool forced": only_on(HAIKU, SONNET, "tool_choice", tools=[BASH], tool_choice={"type": "any"}),
    "one tool forced": only_on(
        HAIKU, "claude-opus-5-6", "tool_choice", tools=[BASH], tool_choice={"type": "tool", "name": "bash"}
    ),
    "toolset on an older model": only_on("claude-opus-4-8", "claude-opus-4-7", "support", tools=[TOOLSET]),
    "toolset with a name": toolset_with(name="computer"),
    "toolset with a display": toolset_with(display_width_px=1280),
    "toolset with enable_zoom": toolset_with(enable_zoom=True),
    "toolset with strict": toolset_with(strict=True),
    "toolset with examples": toolset_with(input_examples=[]),
    "unknown member": tools(disabling(["zoom"]), disabling(["pinch"]), "configs.pinch"),
    "every member disabled": tools(disabling(MEMBERS[1:]), disabling(MEMBERS), "At least one"),
    "two toolsets": tools([TOOLSET], [TOOLSET, TOOLSET], "unique"),
    "second computer": tools([TOOLSET, custom_tool("wait")], [TOOLSET, custom_tool("computer")], "unique"),
    "name with a dot": tools([custom_tool("a-b_C1")], [custom_tool("a.b")], "pattern"),
    "name too long": tools([custom_tool("a" * 64)], [custom_tool("a" * 65)], "pattern"),
    "repeated name": tools([BASH, custom_tool()], [BASH, custom_tool("bash")], "unique"),
    "bash renamed": tools([BASH], [{**BASH, "name": "shell"}], "'bash'"),
    "editor renamed": tools([EDITOR], [{**EDITOR, "name": "editor"}], "'str_replace_based_edit_tool'"),
    "input not an object": tools([custom_tool()], [custom_tool(schema={"type": "string"})], "'object'"),
    **{
        f"top-level {k}": tools([custom_tool()], [custom_tool(schema={**record(), k: []})], "top level")
        for k in ("oneOf", "anyOf", "allOf")
    },
}


@pytest.mark.parametrize("rule", PAIRS)
def test_a_request_is_refused_for(rule: str, model: StandIn) -> None:
    assert_only_the_bad_one_is_refused(model, PAIRS[rule])


def test_the_api_version_is_required(model: StandIn) -> None:
    status, answer = post(model, request(), without(HEADERS, "anthropic-version"))

    assert status == 400
    assert answer.pop("request_id").startswith("req_")
    assert answer == {
        "type": "error",
        "error": {"type": "invalid_request_error", "message": "anthropic-version: header is required"},
    }


@pytest.mark.parametrize(
    ("credentials", "status"),
    [
        ({"x-api-key": "test-key"}, 200),
        ({}, 401),
        ({"x-api-key": "no"}, 401),
        ({"authorization": "Bearer no"}, 401),
    ],
)
def test_a_bad_key_is_kept_apart_from_bad_requests(credentials: Json, status: int, model: StandIn) -> None:
    assert post(model, request(), without(HEADERS, "authorization") | credentials)[0] == status
    assert len(model.unauthorized) == (status == 401)
    assert model.rejections == []


@pytest.mark.parametrize(
    ("name", "version", "beta", "status"),
    [
        ("claude-sonnet-4-6", "computer_20251124", "other, computer-use-2025-11-24", 200),
        ("claude-sonnet-4-6", "computer_20251124", "other", 400),
        (SONNET, "computer_20251124", "computer-use-2025-11-24", 400),
        (OLD_HAIKU, "computer_20250124", "computer-use-2025-01-24", 200),
        (OLD_HAIKU, "computer_20251124", "computer-use-2025-11-24", 400),
    ],
)
def test_an_older_computer_tool_needs_its_model_and_its_beta(
    name: str, version: str, beta: str, status: int, model: StandIn
) -> None:
    body = request(model=name, tools=[{"type": version, **SCREEN}])

    assert post(model, body, HEADERS | {"anthropic-beta": beta})[0] == status
