"""Names of models, tools and messages, between Bytebot's and ours."""

import pytest

from deskhand.bytebot.agent import calls
from deskhand.bytebot.agent.messages import processed
from deskhand.bytebot.agent.models import Model, Models
from deskhand.events.values import Call, Gesture

AT = {"x": 3, "y": 4}
CLAUDE = {"claude-a": 1, "claude-b": 2}


@pytest.mark.parametrize(
    ("usable", "provider", "name", "chosen"),
    [
        (CLAUDE, "anthropic", "claude-b", "claude-b"),
        (CLAUDE, "anthropic", "claude-a", None),  # Each role keeps its own.
        (CLAUDE, "anthropic", "claude-opus-4-1-20250805", None),
        (CLAUDE, "nobody", "what ever", None),
        (CLAUDE, "google", "gemini-2.5-pro", None),
        (CLAUDE | {"openai/o3": 3}, "openai", "o3", "openai/o3"),
        (CLAUDE | {"openai/o3": 3}, "proxy", "openai/o3", "openai/o3"),
        ({}, "google", "gemini-2.5-pro", "openai/gemini-2.5-pro"),
        ({}, "anthropic", "claude-b", None),
        ({}, "openai", "", None),
    ],
)
def test_a_model_is_used_if_it_is_known_or_nothing_else_could_be(usable, provider, name, chosen):
    assert Models("claude-a", lambda: usable, lambda _: True).choose(Model(provider, name)) == chosen


def test_the_usual_model_is_listed_first_and_each_listed_one_can_be_chosen():
    models = Models("claude-b", lambda: CLAUDE | {"openai/o3": 3}, lambda _: True)

    assert models.listed()[0] == Model("anthropic", "claude-b", "claude-b", 2)
    assert [*map(models.choose, models.listed())] == [None, "claude-a", "openai/o3"]


@pytest.mark.parametrize(
    ("name", "given", "theirs", "fields"),
    [
        ("screenshot", {}, "computer_screenshot", {}),
        ("wait", {"duration": 1.5}, "computer_wait", {"duration": 1500}),
        ("mouse_move", {"coordinate": [3, 4]}, "computer_move_mouse", {"coordinates": AT}),
        (
            "right_click",
            {"text": "ctrl+shift"},
            "computer_click_mouse",
            {"button": "right", "clickCount": 1, "holdKeys": ["ctrl", "shift"]},
        ),
        (
            "left_click_drag",
            {"start_coordinate": [0, 0], "coordinate": [3, 4]},
            "computer_drag_mouse",
            {"path": [{"x": 0, "y": 0}, AT], "button": "left"},
        ),
        ("left_mouse_up", {}, "computer_press_mouse", {"button": "left", "press": "up"}),
        (
            "scroll",
            {"scroll_direction": "up", "scroll_amount": 2},
            "computer_scroll",
            {"direction": "up", "scrollCount": 2},
        ),
        ("type", {"text": "é"}, "computer_type_text", {"text": "é"}),
        ("key", {"text": "ctrl++"}, "computer_type_keys", {"keys": ["ctrl", "+"]}),
        ("hold_key", {"text": "a", "duration": 2}, "computer_type_keys", {"keys": ["a"], "delay": 2000}),
        ("zoom", {"region": [0, 0, 9, 9]}, "zoom", {"region": [0, 0, 9, 9]}),
        ("left_click", {"coordinate": "there"}, "left_click", {"coordinate": "there"}),
    ],
)
def test_a_call_on_the_screen_takes_the_name_and_fields_of_bytebots_tool(name, given, theirs, fields):
    block = calls.of_call(Call("c", name, given, "computer"))

    assert block == {"type": "tool_use", "id": "c", "name": theirs, "input": fields}


def test_what_a_person_did_is_processed_into_a_take_over_that_hides_their_typing():
    uses = [calls.of_gesture("g", each) for each in (Gesture("click", (3, 4)), Gesture("type", count=3))]
    content = [{"type": "user_action", "content": [{"type": "image"}, use]} for use in uses]

    message = processed({"role": "USER", "content": content})

    assert (message["role"], message["take_over"]) == ("ASSISTANT", True)
    assert [block["input"] for block in message["content"]] == [
        {"coordinates": AT, "button": "left", "clickCount": 1},
        {"text": "***", "isSensitive": True},
    ]
    mixed = {"role": "USER", "content": [*content, {"type": "text"}]}
    assert processed(mixed) == mixed
