"""Tasks on OpenAI-style servers and on Anthropic's older models, and a change of model on the way."""

import json

import pytest

from tests.stack.harness import ONE_DESKTOP_STEP
from tests.support.chat_standin import ChatStandIn, Refuses, Says, call
from tests.support.standin import Reply, computer, say, tool

PLAN = json.dumps({"intent": "desktop", "steps": [{"goal": "Do it", "check": "It is done"}]})
VERDICT = json.dumps({"verdict": "success", "reason": "It is."})


@pytest.fixture
def chat(stack):
    with ChatStandIn() as chat:
        yield chat
    stack.model.received += chat.received  # So that replay is held to these too, with the table gone.


def playing(*turns):
    queue = [*turns]
    others = {
        "planner": Says(f"<think>Hm {{}}.</think>\nHere it is:\n```json\n{PLAN}\n```"),
        "reflector": Says(VERDICT, streamed=False),
        "summarizer": Says("A summary."),
    }
    return lambda request: others.get(request.role) or queue.pop(0)


def described(stack, table):
    path = stack.site.folder / "models.toml"
    path.write_text(table)
    return stack.configured(DESKHAND_MODELS_FILE=path, OPENAI_API_KEY="the-key-for-openai")


def test_a_screenshot_reaches_an_openai_style_model_as_an_image(stack, chat):
    chat.script = playing(Says(None, call("screenshot")), Says("Seen."))

    with stack.configured(DESKHAND_MODEL="openai/local", OPENAI_BASE_URL=chat.url):
        task = stack.do()

    assert (task.status, task.report, task.usage.usd) == ("COMPLETED", "Seen.", 0)
    last = chat.asked("executor")[-1]
    result, pictured = last.body["messages"][-2:]
    assert (result["role"], pictured["role"], pictured["content"][-1]["type"]) == (
        "tool",
        "user",
        "image_url",
    )
    assert (last.body["model"], [image.size for image in last.images]) == ("local", [(1280, 800)] * 2)
    assert "base64" not in last.text


def test_a_model_that_takes_no_images_stops_the_task_at_once_and_says_what_to_change(stack, chat):
    stack.script(planner=ONE_DESKTOP_STEP)
    chat.script = lambda _: Refuses(400, "This model does not support image input.")

    with stack.configured(DESKHAND_EXECUTOR_MODEL="openai/blind", OPENAI_BASE_URL=chat.url):
        task = stack.do()

    assert (task.status, len(chat.received)) == ("NEEDS_HELP", 1)
    shown = stack.site.run("tasks", "show", task.id).stdout
    for named in ("openai/blind", "does not support image input", "DESKHAND_EXECUTOR_MODEL"):
        assert named in task.reason
        assert named in " ".join(shown.split())


def test_a_small_sloppy_model_is_served_as_its_table_says(stack, chat):
    chat.script = playing(
        Says(None, call("mouse_move", {"x": "250", "y": 500.0}, id="0"), call("cursor_position", "", id="0")),
        Says('<tool_call>{"name": "zoom", "arguments": {"region": [0, 0, 1000, 500]}}</tool_call>'),
        Says(None, call("left_click", '{"coordinate": [64', id="0"), finish_reason="stop"),
        Says(None, call("left_click", {"coordinate": [1200, 500]}), call("no such tool!")),
        Says(""),
        Refuses(400, "the request exceeds the available context size, try increasing it"),
        Says("Done."),
    )
    table = f"""[models."openai/small"]
        base_url = "{chat.url}"
        name = "small:2b"
        images = 1
        coordinates = "0-1000"
        context_tokens = 16000
        input_usd = 1
        output_usd = 10"""

    with described(stack, table):
        task = stack.do(model="openai/small")

    assert (task.status, task.usage.usd) == ("COMPLETED", pytest.approx(0.002 * task.usage.model_calls))
    actions = stack.data(task.id, "action_finished")
    assert [each["call"]["input"] for each in actions[:3]] == [
        {"coordinate": [320, 400]},
        {},
        {"region": [0, 0, 1280, 400]},
    ]
    assert [each["result"]["outcome"] for each in actions] == ["ok"] * 3 + ["failed"] * 3
    *_, full, compacted = chat.asked("executor")
    assert full.results[1].startswith("X=250,Y=500")
    assert "not_valid_json" in full.results[3]
    assert "(1200, 500): the screen is 1000x1000" in full.results[4]
    arguments = [json.loads(each["function"]["arguments"]) for each in full.calls]
    assert (arguments[0], arguments[3]) == ({"coordinate": [250, 500]}, {})
    assert (len(full.images), full.body["model"], full.body["max_tokens"]) == (1, "small:2b", 4000)
    assert ("A summary." in compacted.text, compacted.calls) == (True, [])
    assert not any("the-key-for-openai" in str(request.headers) for request in chat.received)


def test_a_conversation_is_compacted_before_it_outgrows_its_model(stack, chat):
    nearly_full = {"prompt_tokens": 6000, "completion_tokens": 10}
    chat.script = playing(Says(None, call("teleport"), usage=nearly_full), Says("Done."))

    with described(stack, f'[models."openai/tiny"]\nbase_url = "{chat.url}"\ncontext_tokens = 8192'):
        assert stack.do(models={"executor": "openai/tiny"}).status == "COMPLETED"

    assert "A summary." in chat.asked("executor")[-1].text


def test_one_conversation_passes_through_every_kind_of_model(stack, chat):
    wait = tool("ask_user_to_take_over", reason="Change my model.")
    turn = Reply(computer("mouse_move", coordinate=[5, 6]), wait, thinking="Mine.")
    stack.script(planner=ONE_DESKTOP_STEP, executor=[turn, turn, turn, say("Done.")])
    signed = call("screenshot", extra_content={"google": {"thought_signature": "abc"}})
    chat.script = playing(
        Says(None, signed, reasoning_content="Theirs."),
        Says(None, call("ask_user_to_take_over", {"reason": "Again."})),
    )

    with described(stack, f'[models."openai/other"]\nbase_url = "{chat.url}"'):
        task = stack.do(models={"executor": "claude-sonnet-4-6"})
        for model in ("claude-sonnet-5-6", "openai/other", "claude-haiku-4-5", "claude-sonnet-5-6"):
            assert task.reason in ("Change my model.", "Again.")
            stack.client.resume(task.id, models={"executor": model})
            task = stack.wait(task.id)

    assert task.status == "COMPLETED"
    moves = [each for each in stack.data(task.id, "action_finished") if each["call"]["name"] == "mouse_move"]
    assert [(each["call"]["toolset"], each["result"]["outcome"]) for each in moves] == [
        ("computer", "ok")
    ] * 3
    sent = [(x.body["tools"][0]["type"], "thinking" in x.body, x.turn) for x in stack.asked("executor")]
    assert sent == [
        ("computer_20251124", True, 0),
        ("computer_toolset_20260801", True, 1),
        ("computer_20250124", False, 4),
        ("computer_toolset_20260801", True, 5),
    ]
    last = chat.received[-1]
    assert (last.calls[-1], b"Theirs." in last.raw, b"Mine." in last.raw) == (signed, True, False)


def test_an_older_model_keeps_its_thinking_from_turn_to_turn(stack):
    turns = [Reply(computer("zoom", region=[0, 0, 99, 99]), thinking="Closer."), Reply(tool("computer"))]
    stack.script(planner=ONE_DESKTOP_STEP, executor=[*turns, say("Done.")])

    task = stack.do(models={"executor": "claude-opus-4-7"})

    assert [result["outcome"] for result in stack.results(task.id)] == ["ok", "failed"]
    thinking, zoom = stack.asked("executor")[-1].body["messages"][1]["content"]
    assert (thinking["thinking"], zoom["name"], zoom["input"]["action"]) == ("Closer.", "computer", "zoom")


def test_a_task_waits_while_the_table_is_broken_and_goes_on_when_it_is_mended(stack):
    with described(stack, '[models."claude-opus-5-6"]\ninput_usd = "dear"'):
        task = stack.do()
        assert (task.status, stack.model.received) == ("NEEDS_HELP", [])
        assert all(named in task.reason for named in ("models.toml", "claude-opus-5-6", "input_usd"))

        (stack.site.folder / "models.toml").write_text('[models."claude-opus-5-6"]\ninput_usd = 9')
        stack.client.resume(task.id)
        assert stack.wait(task.id).status == "COMPLETED"
