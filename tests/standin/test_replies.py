"""Replies and faults, as the real SDK reads them."""

import json
from typing import Any

import pytest
from anthropic import Anthropic, APIConnectionError, APIStatusError, RateLimitError
from anthropic.types import Message

from tests.standin.bodies import OLD_HAIKU, Json, assistant, request, result, user, without
from tests.support.standin import (
    BrokenToolJson,
    CutStream,
    EmptyBody,
    Fault,
    HttpError,
    Reply,
    StandIn,
    StreamError,
    TornStream,
    bash,
    computer,
    editor,
    plan,
    say,
    text,
    tool,
    verdict,
)

CLICK = computer("left_click", coordinate=[640, 400])


def stream(
    client: Anthropic, model: StandIn, outcome: Reply | Fault, **fields: Any
) -> tuple[list[Any], Message]:
    model.script = lambda _: outcome
    with client.messages.stream(**request(**fields)) as events:
        return list(events), events.get_final_message()


def test_a_streamed_reply_can_be_replayed_as_the_sdk_returns_it(client: Anthropic, model: StandIn) -> None:
    reply = Reply(text("Saving it."), CLICK, editor("view", path="/a"), tool("greet", name="Ada", id_="mine"))

    _, message = stream(client, model, reply)
    thinking, said, click, view, greet = content = [block.to_dict() for block in message.content]
    results = [result(click["id"], toolset_name="computer"), result(view["id"]), result("mine")]
    stream(client, model, say("Done."), messages=[user("Save it."), assistant(*content), user(*results)])

    assert message.stop_reason == "tool_use"
    assert (thinking["type"], thinking["thinking"], said["text"]) == ("thinking", "", "Saving it.")
    assert (click["name"], click["input"]) == ("left_click", {"coordinate": [640, 400]})
    assert (view["input"], greet["input"]) == ({"command": "view", "path": "/a"}, {"name": "Ada"})
    assert [each.turn for each in model.answered] == [0, 1]


def test_only_a_members_input_comes_in_one_piece(client: Anthropic, model: StandIn) -> None:
    events, _ = stream(client, model, Reply(CLICK, bash("ls -l ~/outputs"), thinking=None))

    deltas = [event.index for event in events if event.type == "content_block_delta"]
    assert deltas.count(0) == 1
    assert deltas.count(1) > 2


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (
            plan("desktop", ("Open", "Shown")),
            {"intent": "desktop", "steps": [{"goal": "Open", "check": "Shown"}]},
        ),
        (verdict("retry", "Not saved."), {"verdict": "retry", "reason": "Not saved."}),
    ],
)
def test_plans_and_verdicts_are_json_text(
    reply: Reply, expected: Json, client: Anthropic, model: StandIn
) -> None:
    model.script = lambda _: reply

    message = client.messages.create(**request())

    assert message.stop_reason == "end_turn"
    assert json.loads(message.content[-1].text) == expected


def test_a_call_takes_the_older_shape_for_the_older_tool(client: Anthropic, model: StandIn) -> None:
    model.script = lambda _: Reply(CLICK)
    older = {"type": "computer_20250124", "name": "computer", "display_width_px": 9, "display_height_px": 9}

    message = client.beta.messages.create(
        **request(model=OLD_HAIKU, tools=[older]), betas=["computer-use-2025-01-24"]
    )

    assert without(message.content[-1].to_dict(), "id") == {
        "type": "tool_use",
        "name": "computer",
        "input": {"action": "left_click", "coordinate": [640, 400]},
    }


def test_a_reply_carries_nul_and_lone_surrogates(client: Anthropic, model: StandIn) -> None:
    odd = "a\0b\ud800c"

    _, message = stream(client, model, Reply(text(odd), bash("\0 😀"), thinking=odd))
    model.script = lambda _: Reply(bash(odd))

    thinking, said, command = message.content
    assert (thinking.thinking, said.text, command.input) == (odd, odd, {"command": "\0 😀"})
    assert client.messages.create(**request()).content[-1].input == {"command": odd}
    with pytest.raises(ValueError, match=r"Unable to parse tool parameter JSON.*\\ud800"):
        stream(client, model, Reply(bash(odd)))


@pytest.mark.parametrize(
    "reason",
    ["stop_sequence", "pause_turn", "model_context_window_exceeded", "schema_enforcement_failed", "new"],
)
def test_any_stop_reason_can_be_scripted(reason: str, client: Anthropic, model: StandIn) -> None:
    assert stream(client, model, Reply(CLICK, stop_reason=reason))[1].stop_reason == reason


def test_a_refusal_has_details(client: Anthropic, model: StandIn) -> None:
    _, message = stream(
        client, model, Reply(stop_reason="refusal", stop_details={"category": "bio"}, thinking=None)
    )

    assert message.content == []
    assert message.stop_details.to_dict() == {"type": "refusal", "category": "bio", "explanation": None}


def test_running_out_of_tokens_leaves_half_a_call(client: Anthropic, model: StandIn) -> None:
    _, message = stream(client, model, Reply(CLICK, stop_reason="max_tokens"))

    assert (message.stop_reason, message.content[-1].input) == ("max_tokens", {"coordinate": [64]})


def test_an_http_error_carries_its_code_and_headers(client: Anthropic, model: StandIn) -> None:
    fault = HttpError(429, "rate_limit_error", "Spent.", error_code="limit", headers={"retry-after": "7"})

    with pytest.raises(RateLimitError, match="Spent") as raised:
        stream(client, model, fault)

    assert (raised.value.type, raised.value.error_code) == ("rate_limit_error", "limit")
    assert raised.value.response.headers["retry-after"] == "7"


def test_an_error_event_has_status_200_unless_unstreamed(client: Anthropic, model: StandIn) -> None:
    with pytest.raises(APIStatusError) as streamed:
        stream(client, model, StreamError("overloaded_error", "Overloaded"))
    with pytest.raises(APIStatusError) as unstreamed:
        client.messages.create(**request())

    assert (streamed.value.status_code, streamed.value.type) == (200, "overloaded_error")
    assert (unstreamed.value.status_code, unstreamed.value.type) == (529, "overloaded_error")


def test_a_cut_stream_raises_nothing_and_leaves_plausible_input(client: Anthropic, model: StandIn) -> None:
    events, message = stream(client, model, CutStream(Reply(bash("ls"), CLICK, text("Clicked."))))

    assert message.stop_reason is None
    assert [block.input for block in message.content[1:]] == [{"command": "ls"}, {"coordinate": [64]}]
    assert "message_stop" not in [event.type for event in events]
    assert model.answered == []


def test_a_stream_without_calls_is_cut_in_its_text(client: Anthropic, model: StandIn) -> None:
    _, message = stream(client, model, CutStream(say("All is saved.")))

    assert (message.stop_reason, message.content[-1].text) == (None, "All ")


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        (TornStream(Reply(CLICK)), APIConnectionError),
        (EmptyBody(), AssertionError),
        (BrokenToolJson(Reply(CLICK)), ValueError),
        (BrokenToolJson(Reply(computer("screenshot"))), ValueError),
        (BrokenToolJson(Reply(bash("ls -l"))), ValueError),
    ],
)
def test_a_broken_stream_raises(
    fault: Fault, error: type[Exception], client: Anthropic, model: StandIn
) -> None:
    with pytest.raises(error):
        stream(client, model, fault)

    assert (len(model.received), model.answered) == (1, [])
