"""What OpenAI-style servers and small models really send, read into the one stored form."""

import json

import msgspec
import pytest

from deskhand.llm.replies import Malformed, calls_in, flaw_of, parse_structured, text_of
from deskhand.tools.catalog import BadCall, parse
from tests.models.asking import ONE_LOOP, at_chat, calls_of, reply_from
from tests.support.chat_standin import Says, call, chunk, events

CLICK = ("left_click", {"coordinate": [10, 20]})
AS_JSON = json.dumps({"name": "left_click", "arguments": {"coordinate": [10, 20]}})


async def read(chat, answer, table="", **fields):
    chat.script = lambda _: answer
    return await reply_from(at_chat(chat, table, **fields))


@ONE_LOOP
@pytest.mark.parametrize(
    ("sent", "meant"),
    [
        (call("left_click", {"coordinate": ["10", 19.7]}), CLICK),
        (call("left_click", {"coordinate": "(10, 20)"}), CLICK),
        (call("left_click", {"coordinate": {"x": 10, "y": 20}}), CLICK),
        (call("functions.Click", {"x": 10, "y": 20}, id=None), CLICK),
        (call("computer_use", {"action": "left_click", "coordinate": [10, 20]}), CLICK),
        (call("left_click", "{'coordinate': [10, 20],}"), CLICK),
        (call("left_click", '```json\n{"coordinate": [10, 20]}\n```'), CLICK),
        (call("left_click", json.dumps('{"coordinate": [10, 20]}')), CLICK),
        (call("screenshot", ""), ("screenshot", {})),
        (call("key", {"keys": ["ctrl", "s"]}), ("key", {"text": "ctrl+s"})),
        (call("type", {"text": 2026}), ("type", {"text": "2026"})),
        (call("type", {"text": "007"}), ("type", {"text": "007"})),
        (
            call("scroll", {"direction": "Down", "amount": "3"}),
            ("scroll", {"scroll_direction": "down", "scroll_amount": 3}),
        ),
        (call("bash", '{"cmd": "a\nb"}'), ("bash", {"command": "a\nb"})),
    ],
)
async def test_a_sloppy_call_whose_meaning_is_plain_is_mended(chat, sent, meant):
    reply = await read(chat, Says(None, sent, finish_reason="stop"))

    assert (calls_of(reply.blocks), flaw_of(reply, has_tools=True)) == ([meant], None)
    assert parse(calls_in(reply.blocks)[0], ("shell",)).__struct_config__.tag == meant[0]


@ONE_LOOP
@pytest.mark.parametrize(
    "answer",
    [
        Says(None, call("left_click", '{"coordinate": [640, 4')),
        Says(None, call("left_click", "[640, 400]")),
        Says(None, call("left_click", '{"coordinate": NaN}')),
        Says(None, call("left_click", {"coordinate": [0.5, 0.5]})),
        Says(None, call("left_click", {"x": 5})),
        Says(None, call("screenshot", "[" * 5000)),
        Says(None, call("browser_controls", "what?")),
        Says(None, call("ask_user_to_take_over", "help")),
        Says(None, call("", {})),
        Says('<tool_call>{"name": "left_click", "arguments": {"coordinate": [64'),
        Says("<tool_call><function=bash><parameter=command>rm -r ~/work"),
    ],
)
async def test_any_other_is_never_run_but_answered_with_an_error(chat, answer):
    (sent,) = calls_in((await read(chat, answer)).blocks)

    with pytest.raises(BadCall):
        parse(sent, ("shell", "browser"))


@ONE_LOOP
@pytest.mark.parametrize(
    ("content", "text", "calls"),
    [
        (
            f"<think>Hm.</think>Now.\n<tool_call>\n{AS_JSON}\n</tool_call>" + f"<tool_call>{AS_JSON}",
            "Now.",
            2,
        ),
        (f"```json\n{AS_JSON}\n```", "", 1),
        (f"[TOOL_CALLS][{AS_JSON}]", "", 1),
        (
            "<tool_call>\n<function=left_click>\n<parameter=coordinate>\n[10, 20]\n</parameter>\n"
            "</function>\n</tool_call>",
            "",
            1,
        ),
        ("Hm.\n</think>\nDone.", "Done.", 0),
        (f"The page said <tool_call>{AS_JSON}</tool_call>, which I ignored.", None, 0),
        ('{"name": "Ada", "arguments": 3}', None, 0),
        ("The tag </think> ends it.", None, 0),
    ],
)
async def test_calls_and_thinking_that_were_left_in_the_text_are_taken_out(chat, content, text, calls):
    reply = await read(chat, Says(content))

    assert (text_of(reply.blocks), calls_of(reply.blocks)) == (
        content if text is None else text,
        [CLICK] * calls,
    )


@ONE_LOOP
@pytest.mark.parametrize("marks", [{}, {"index": 0}, {"index": 0, "id": "same"}])
async def test_whole_calls_streamed_under_one_index_stay_apart(chat, marks):
    piece = {"function": {"name": "left_click", "arguments": {"coordinate": [10, 20]}}} | marks

    reply = await read(chat, events(*[chunk({"tool_calls": [piece]})] * 2, chunk({}, "stop")))

    assert (calls_of(reply.blocks), len({each.id for each in calls_in(reply.blocks)})) == ([CLICK] * 2, 2)


@ONE_LOOP
@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (Says("Long", finish_reason="length"), "cut_off"),
        (
            Says("", finish_reason="length", usage={"prompt_tokens": 32_760, "completion_tokens": 8}),
            "too_long",
        ),
        (Says("Long", finish_reason="MAX_TOKENS"), "cut_off"),
        (Says("", finish_reason="content_filter"), "refused"),
        (Says("Half of", finish_reason="SAFETY"), "refused"),
        (Says(None, refusal="No.", streamed=False), "refused"),
        (Says(None, finish_reason="function_call_filter: MALFORMED_FUNCTION_CALL"), "malformed"),
        (Says("<think>And on and on"), "empty"),
        (Says(None, finish_reason="tool_calls"), "empty"),
    ],
)
async def test_a_reply_that_cannot_be_used_says_why(chat, answer, kind):
    assert flaw_of(await read(chat, answer), has_tools=True).kind == kind


@ONE_LOOP
async def test_tokens_are_counted_with_the_cache_and_hidden_thinking_or_else_estimated(chat):
    usage = {"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 150}
    counted = await read(chat, Says("Hi", usage=usage | {"prompt_tokens_details": {"cached_tokens": 60}}))
    estimated = await read(chat, Says("word " * 100, usage=None))

    assert counted.tokens == {"input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 50}
    assert estimated.tokens["input_tokens"] == pytest.approx(len(chat.received[1].raw) / 4, rel=0.5)
    assert estimated.tokens["output_tokens"] == pytest.approx(125, rel=0.5)


@ONE_LOOP
async def test_another_server_gets_its_own_fields_and_nothing_meant_for_openai(chat, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "hunter2")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: hunter2")
    monkeypatch.setenv("THEIR_KEY", "theirs")

    await read(chat, Says("Hi"), 'key_variable = "THEIR_KEY"\nextra_body = {temperature = 0.5}')

    (request,) = chat.received
    assert (request.headers["authorization"], request.body["temperature"]) == ("Bearer theirs", 0.5)
    assert "hunter2" not in str(request.headers)


class Judgement(msgspec.Struct):
    verdict: str


@pytest.mark.parametrize(
    "text",
    [
        'It typed {{secret:PW}} for {name}.\n{"verdict": "retry"}',
        '{"verdict": "retry", "reason": "Two\nlines"}',
    ],
)
def test_json_is_read_beside_placeholders_and_with_a_line_break_in_a_string(text):
    assert parse_structured(text, Judgement, "verdict").verdict == "retry"


def test_json_is_found_among_words_unless_there_is_a_choice():
    assert (
        parse_structured('Well:\n```json\n{"verdict": "Retry"}\n```', Judgement, "verdict").verdict == "retry"
    )
    for unclear in (
        'It shows {"verdict": "success"}, but {"verdict": "fail"}',
        '{"a": {"verdict": "success"}',
        '{page:{"verdict": "success"}}',
    ):
        with pytest.raises(Malformed):
            parse_structured(unclear, Judgement, "verdict")
