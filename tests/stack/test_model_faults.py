"""Whatever the provider does, a task goes on, waits with a reason, or ends with one."""

import json
from datetime import datetime, timedelta

import pytest

from tests.stack.harness import ONE_ANSWER, ONE_DESKTOP_STEP, running_stack
from tests.support.standin import (
    BrokenToolJson,
    CutStream,
    EmptyBody,
    EndlessPings,
    HttpError,
    Reply,
    StreamError,
    TornStream,
    bash,
    plan,
    say,
    text,
    tool,
    verdict,
)

ASK = tool("ask_user_to_take_over", reason="This call must never run.")
UNKNOWN_TOOL = Reply(tool("teleport"), thinking="Perhaps this.")


@pytest.mark.parametrize(
    "fault",
    [
        HttpError(500, "api_error", "Oops"),
        HttpError(529, "overloaded_error", "Overloaded"),
        HttpError(408, "timeout_error", "Slow"),
        HttpError(400, "invalid_request_error", "Odd", headers={"x-should-retry": "true"}),
        StreamError("overloaded_error", "Overloaded"),
        CutStream(Reply(ASK)),
        TornStream(Reply(ASK)),
        EmptyBody(),
    ],
    ids=lambda fault: f"{type(fault).__name__}{getattr(fault, 'status', '')}",
)
def test_a_passing_fault_is_logged_and_the_same_request_sent_again(stack, fault):
    stack.script(executor=[fault, say("Done.")])

    task = stack.do()

    first, second = stack.asked("executor")
    assert (task.status, first.raw) == ("COMPLETED", second.raw)
    assert [failure["fault"] for failure in stack.data(task.id, "model_call_failed")] == ["transient"]
    assert stack.results(task.id) == []


def test_a_rate_limit_is_a_wait_in_the_log_that_holds_no_slot(stack):
    stack.script(planner=HttpError(429, "rate_limit_error", "Slow down", headers={"retry-after": "600"}))
    task_id = stack.start()

    failure = stack.until(task_id, "model_call_failed")

    assert datetime.fromisoformat(failure.data["retry_at"]) - failure.at == timedelta(seconds=600)
    assert "Slow down" in stack.client.task(task_id).reason
    assert stack.sql("SELECT has_slot FROM tasks WHERE id = %s", task_id) == [(False,)]


@pytest.mark.parametrize(
    ("fault", "named"),
    [
        (HttpError(402, "billing_error", "No credit"), "billing"),
        (HttpError(404, "not_found_error", "No such model"), "DESKHAND_EXECUTOR_MODEL"),
        (HttpError(400, "invalid_request_error", "It takes no images"), "It takes no images"),
        (HttpError(429, "rate_limit_error", "Cap", error_code="enforced_spend_limit_reached"), "spend limit"),
        (HttpError(400, "invalid_request_error", "You have reached your specified limits"), "spend limit"),
        (HttpError(500, "api_error", "Broken", headers={"x-should-retry": "false"}), "Broken"),
        (HttpError(429, "rate_limit_error", "Later", headers={"retry-after": "9000"}), "900 s allowed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_retrying_cannot_mend_waits_for_a_person(stack, fault, named):
    stack.script(executor=[fault, say("Done.")])

    task = stack.do()

    assert (task.status, len(stack.asked("executor"))) == ("NEEDS_HELP", 1)
    assert named in task.reason
    stack.client.resume(task.id)
    assert stack.wait(task.id).status == "COMPLETED"


@pytest.mark.parametrize(
    ("role", "bad", "good"),
    [
        ("planner", say("Step one: do it."), ONE_ANSWER),
        ("planner", plan("answer"), ONE_ANSWER),
        ("planner", plan("teleport", ("Go", "Gone")), ONE_ANSWER),
        ("planner", Reply(text("{}"), stop_reason="schema_enforcement_failed"), ONE_ANSWER),
        ("executor", Reply(tool("teleport", distance=-(10**4000))), say("Done.")),
        ("executor", Reply(), say("Done.")),
        ("executor", Reply(text("  \n")), say("Done.")),
        ("executor", BrokenToolJson(Reply(ASK)), say("Done.")),
        ("executor", Reply(ASK, stop_reason="end_turn"), say("Done.")),
        ("executor", Reply(ASK, stop_reason="max_tokens"), say("Done.")),
        ("executor", Reply(thinking="Only this.", stop_reason="max_tokens"), say("Done.")),
        (
            "executor",
            Reply(text("I call."), stop_reason="tool_use"),
            Reply(text("Done."), stop_reason="stop_sequence"),
        ),
        ("executor", Reply(tool("a", id_="same"), tool("b", id_="same")), say("Done.")),
        ("executor", Reply(tool("teleport", way=json.loads("[" * 100 + "]" * 100))), say("Done.")),
        ("reflector", verdict("splendid"), verdict("SUCCESS")),
    ],
)
def test_an_unusable_reply_is_asked_for_again_three_times_at_most(stack, role, bad, good):
    stack.script(**{role: [bad, bad, good]})
    mended = stack.do()
    assert (mended.status, stack.results(mended.id)) == ("COMPLETED", [])
    assert "could not be used" in stack.asked(role)[1].last_text

    stack.script(**{role: bad})
    failed = stack.do()
    assert (failed.status, len(stack.asked(role))) == ("FAILED", 6)
    assert "3 unusable replies" in failed.reason


def test_a_provider_that_never_finishes_is_timed_out_and_asked_again(stack):
    stack.script(executor=[EndlessPings(), say("Done.")])
    table = stack.site.folder / "models.toml"
    table.write_text('[models."claude-sonnet-5-5"]\ntimeout_s = 0.5')

    with stack.configured(DESKHAND_MODELS_FILE=table):
        task = stack.do(models={"executor": "claude-sonnet-5-5"})

    assert task.status == "COMPLETED"
    assert "timed out after 0.5 s" in stack.data(task.id, "model_call_failed")[0]["message"]


def test_a_task_that_names_a_bad_model_is_told_to_resume_with_another(stack):
    stack.script(executor=[HttpError(404, "not_found_error", "No such model"), say("Done.")])

    task = stack.do(models={"executor": "claude-opus-5-5"})

    assert ("resume ID --model" in task.reason, "DESKHAND_" in task.reason) == (True, False)
    stack.client.resume(task.id, model="claude-haiku-5-5")
    assert (stack.wait(task.id).status, stack.asked("executor")[-1].model) == (
        "COMPLETED",
        "claude-haiku-5-5",
    )


def test_a_reply_that_is_cut_off_gets_more_room(stack):
    stack.script(executor=[Reply(text("Long"), stop_reason="max_tokens"), say("Done.")])

    stack.do()

    assert [request.body["max_tokens"] for request in stack.asked("executor")] == [16_000, 32_000]


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        (
            Reply(stop_reason="refusal", stop_details={"type": "refusal", "explanation": "Not this."}),
            "Not this.",
        ),
        (Reply(text("Hold on"), stop_reason="pause_turn"), "pause_turn"),
        (Reply(ASK, stop_reason="refusal"), "no reason given"),
        (Reply(ASK, stop_reason="a_new_reason"), "a_new_reason"),
    ],
)
def test_a_refusal_or_an_unknown_stop_ends_the_task_and_says_so(stack, reply, named):
    stack.script(executor=reply)

    task = stack.do()

    assert (task.status, len(stack.asked("executor")), stack.results(task.id)) == ("FAILED", 1, [])
    assert named in task.reason


@pytest.mark.parametrize(
    "overflow",
    [
        HttpError(400, "invalid_request_error", "prompt is too long: 2 > 1"),
        HttpError(413, "request_too_large", "Too large"),
        Reply(stop_reason="model_context_window_exceeded"),
    ],
)
def test_a_conversation_that_overflows_is_compacted(stack, overflow):
    stack.script(executor=[UNKNOWN_TOOL, overflow, say("Done.")])

    assert stack.do().status == "COMPLETED"

    last = stack.asked("executor")[-1]
    assert (last.turn, "A summary." in last.text) == (0, True)


def thinking_in(request):
    blocks = [block for message in request.body["messages"] for block in message["content"]]
    return [block["thinking"] for block in blocks if block["type"] == "thinking"]


def test_thinking_that_the_provider_disowns_is_dropped_for_good(stack):
    disowned = HttpError(400, "invalid_request_error", "The block is bound to a different conversation.")
    stack.script(executor=[UNKNOWN_TOOL, disowned, Reply(tool("teleport"), thinking="New."), say("Done.")])

    assert stack.do().status == "COMPLETED"

    assert [thinking_in(request) for request in stack.asked("executor")] == [
        [],
        ["Perhaps this."],
        [],
        ["New."],
    ]


def test_an_account_that_may_not_use_opus_plans_with_sonnet(stack):
    stack.script(planner=[HttpError(400, "invalid_request_error", "Needs 30-day retention"), ONE_ANSWER])

    assert stack.do().status == "COMPLETED"

    assert [request.model for request in stack.asked("planner")] == ["claude-opus-5-6", "claude-sonnet-5-6"]


def test_nul_and_broken_unicode_wedge_nothing_and_take_thinking_with_them(stack):
    broken = "a\x00b\ud83dc"
    stack.script(
        planner=plan("desktop", (broken, broken)),
        executor=[
            Reply(bash(r"printf 'x\0y\xff'"), thinking="Sound."),
            Reply(text(broken), bash(f"echo '{broken}'"), thinking=broken),
            say(broken),
        ],
        reflector=[HttpError(500, "api_error", broken), verdict("success", broken)],
    )

    task = stack.do()

    cleaned = "a\ufffdb\ufffdc"
    assert (task.status, task.report, task.plan[0].goal) == ("COMPLETED", cleaned, cleaned)
    assert [result["text"].strip() for result in stack.results(task.id)] == ["x\ufffdy\ufffd", cleaned]
    assert [thinking_in(request) for request in stack.asked("executor")] == [[], ["Sound."], []]


def test_tokens_are_priced_for_each_model_with_the_cache_counted(stack):
    def costing(reply):
        tokens = {"input": 1000, "cache_creation_input": 2000, "cache_read_input": 10_000, "output": 100}
        return Reply(*reply.blocks, usage={f"{kind}_tokens": count for kind, count in tokens.items()})

    stack.script(
        planner=costing(ONE_ANSWER), executor=costing(say("Done.")), reflector=costing(verdict("success"))
    )

    usage = stack.do().usage

    opus, sonnet = 0.004 + 0.010 + 0.002 + 0.002, 0.002 + 0.005 + 0.001 + 0.001
    assert (usage.input_tokens, usage.output_tokens, usage.model_calls) == (39_000, 300, 3)
    assert (usage.cache_read_tokens, usage.cache_write_tokens) == (30_000, 6000)
    assert usage.usd == pytest.approx(opus + 2 * sonnet)


@pytest.mark.thorough
def test_with_no_key_or_a_wrong_one_a_task_waits_until_the_key_is_put_in_dotenv(tmp_path):
    with running_stack(tmp_path, ANTHROPIC_API_KEY="") as stack:
        stack.script(planner=ONE_DESKTOP_STEP)
        assert "ANTHROPIC_API_KEY" in stack.site.transcript.read_text()
        task = stack.do()
        assert (task.status, "No model key is set" in task.reason) == ("NEEDS_HELP", True)

        (tmp_path / ".env").write_text("ANTHROPIC_API_KEY=wrong\n")
        stack.client.resume(task.id)
        task = stack.wait(task.id)
        assert (task.status, "Set a valid ANTHROPIC_API_KEY" in task.reason) == ("NEEDS_HELP", True)

        (tmp_path / ".env").write_text(f"ANTHROPIC_API_KEY={stack.model.key}\n")
        stack.client.resume(task.id)
        assert stack.wait(task.id).status == "COMPLETED"
