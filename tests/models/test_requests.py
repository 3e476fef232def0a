"""Stored parts to a request's bytes. Logs hold hashes of these, so the bytes below must never change."""

import json

import pytest

from deskhand.llm.blocks import text_block
from deskhand.llm.dialect import ADDED, Dialect
from deskhand.llm.places import to_pixels, to_thousandths
from deskhand.llm.transcript import encode

SCREEN = (1280, 800)


def use(name, **arguments):
    return {"type": "tool_use", "id": name, "name": name, "input": arguments, "toolset_name": "computer"}


def result(name, *content):
    return {"type": "tool_result", "tool_use_id": name, "content": [*content], "toolset_name": "computer"}


def built(dialect, **added):
    picture = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AA=="}}
    messages = [
        {"role": "user", "content": [text_block("Gö.")]},
        {"role": "assistant", "content": [use("zoom", region=[0, 0, 640, 400])]},
        {"role": "user", "content": [result("zoom", picture)]},
    ]
    setup = {"system": [text_block("S")], "tools": [{"type": "computer_toolset_20260801"}]}
    return encode(dialect, "m", 9, setup | ({ADDED: added} if added else {}), messages).decode()


def test_the_messages_api_gets_what_the_first_builder_gave():
    assert built(Dialect()) == (
        '{"model":"m","max_tokens":9,"stream":true,"system":[{"type":"text","text":"S","cache_control":'
        '{"type":"ephemeral"}}],"tools":[{"type":"computer_toolset_20260801"}],"messages":[{"role":"user",'
        '"content":[{"type":"text","text":"Gö.","cache_control":{"type":"ephemeral"}}]},{"role":"assistant",'
        '"content":[{"type":"tool_use","id":"zoom","name":"zoom","input":{"region":[0,0,640,400]},'
        '"toolset_name":"computer"}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"zoom",'
        '"content":[{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AA=="}}],'
        '"toolset_name":"computer","cache_control":{"type":"ephemeral"}}]}]}'
    )


def test_an_older_model_gets_one_tool_with_the_screens_size():
    body = json.loads(built(Dialect(screen=SCREEN, computer_tool="computer_20251124")))

    size = {"display_width_px": 1280, "display_height_px": 800}
    assert body["tools"] == [{"type": "computer_20251124", "name": "computer", **size, "enable_zoom": True}]
    assert body["messages"][1]["content"] == [
        {
            "type": "tool_use",
            "id": "zoom",
            "name": "computer",
            "input": {"action": "zoom", "region": [0, 0, 640, 400]},
        }
    ]


def test_a_chat_server_gets_functions_and_its_pictures_after_the_results():
    dialect = Dialect("chat", "theirs", SCREEN, thousandths=True, signed_calls=True)

    assert built(dialect, notes=["N"], functions=[{"name": "zoom"}]) == (
        '{"model":"theirs","max_tokens":9,"stream":true,"stream_options":{"include_usage":true},"tools":'
        '[{"type":"function","function":{"name":"zoom"}}],"messages":[{"role":"system","content":"S\\n\\nN"},'
        '{"role":"user","content":"Gö."},{"role":"assistant","content":null,"tool_calls":[{"id":"zoom",'
        '"type":"function","function":{"name":"zoom","arguments":"{\\"region\\":[0,0,500,500]}"},'
        '"extra_content":{"google":{"thought_signature":"skip_thought_signature_validator"}}}]},'
        '{"role":"tool","tool_call_id":"zoom","content":"[A picture follows.]"},{"role":"user","content":'
        '[{"type":"text","text":"The picture for call zoom:"},{"type":"image_url","image_url":'
        '{"url":"data:image/png;base64,AA=="}}]}]}'
    )


@pytest.mark.parametrize(
    ("sent", "pixels"),
    [
        ({"coordinate": [1000, 1000]}, {"coordinate": [1279, 799]}),
        ({"coordinate": [1001, -5]}, {"coordinate": [1281, -4]}),
        (
            {"start_coordinate": [0, 0], "coordinate": [500, 250]},
            {"start_coordinate": [0, 0], "coordinate": [640, 200]},
        ),
        ({"region": [500, 500, 1000, 1000]}, {"region": [640, 400, 1280, 800]}),
        ({"coordinate": "here"}, {"coordinate": "here"}),
    ],
)
def test_thousandths_become_pixels(sent, pixels):
    call = use("any", **sent)

    to_pixels(call, SCREEN)

    assert call["input"] == pixels


def test_the_places_of_a_pages_controls_become_thousandths_and_its_words_stay():
    line = text_block('button "at (640, 400)" at (640, 400) [0, 0, 1280, 800]')

    to_thousandths([{"content": [use("browser_controls"), result("browser_controls", line)]}], SCREEN)

    assert line["text"] == 'button "at (640, 400)" at (500, 500) [0, 0, 1000, 1000]'
