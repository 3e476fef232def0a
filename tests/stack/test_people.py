"""What a person does to a running task."""

import pytest

from tests.local.processes import eventually
from tests.stack.harness import ONE_DESKTOP_STEP, Gate
from tests.support.standin import Reply, bash, say, tool, verdict


def test_a_message_sent_during_a_model_call_follows_that_reply_and_its_results(stack):
    gate = Gate(Reply(tool("teleport")))
    stack.script(executor=[gate, say("Done.")])
    task_id = stack.start()
    gate.wait_until_reached()

    stack.client.say(task_id, "In French, please.")
    gate.open()

    assert stack.wait(task_id).status == "COMPLETED"
    result, message = stack.asked("executor")[1].body["messages"][-1]["content"]
    assert (result["type"], "In French, please." in message["text"]) == ("tool_result", True)


def test_a_message_sent_during_the_last_verdict_is_heard_before_the_task_ends(stack):
    gate = Gate(verdict("success"))
    stack.script(executor=[say("Done."), say("Fini.")], reflector=gate)
    task_id = stack.start()
    gate.wait_until_reached()

    stack.client.say(task_id, "In French, please.")
    gate.open()

    task = stack.wait(task_id)
    assert (task.report, task.usage.model_calls) == ("Fini.", 5)


def test_the_model_can_ask_and_a_message_answers(stack):
    stack.script(executor=[Reply(tool("ask_user_to_take_over", reason="Which year?")), say("Done.")])
    task = stack.do()
    assert (task.status, task.reason) == ("NEEDS_HELP", "Which year?")

    stack.client.say(task.id, "1999")

    assert stack.wait(task.id).status == "COMPLETED"
    assert "1999" in stack.asked("executor")[1].last_text


def test_a_pause_stops_a_model_call_that_is_under_way(stack):
    gate = Gate(Reply(bash("touch outputs/acted")))
    stack.script(planner=ONE_DESKTOP_STEP, executor=[gate, say("Done.")])
    task_id = stack.start()
    gate.wait_until_reached()

    stack.client.pause(task_id)

    assert stack.until(task_id, "model_call_aborted").data["role"] == "executor"
    gate.open()
    paused = stack.client.task(task_id)
    assert (paused.status, paused.usage.model_calls) == ("PAUSED", 2)
    stack.client.resume(task_id)
    assert stack.wait(task_id).status == "COMPLETED"
    assert list(stack.client.files(task_id)) == []


@pytest.mark.parametrize("role", ["planner", "executor", "reflector"])
def test_a_cancelled_task_is_over_while_its_model_still_hangs(stack, role):
    gate = Gate(say("Too late."))
    stack.script(**{"planner": ONE_DESKTOP_STEP, role: gate})
    task_id = stack.start()
    gate.wait_until_reached()

    stack.client.cancel(task_id)

    stack.settle(task_id)
    eventually(lambda: stack.data(task_id, "model_call_aborted"))
    assert stack.client.task(task_id).computer is None
    gate.open()


def begin_a_long_action(stack):
    calls = Reply(bash("touch outputs/begun; sleep 1000"), bash("touch outputs/after"))
    stack.script(planner=ONE_DESKTOP_STEP, executor=[calls, say("Done.")])
    task_id = stack.start()
    eventually(stack.home_file(task_id, "outputs/begun").exists)
    return task_id


def test_a_cancel_stops_the_running_action_and_keeps_the_files(stack):
    task_id = begin_a_long_action(stack)

    assert stack.client.cancel(task_id).status == "CANCELLED"

    assert stack.settle(task_id)[-1].type == "computer_released"
    assert [result["outcome"] for result in stack.results(task_id)] == ["failed", "not_run"]
    assert [file.name for file in stack.client.files(task_id)] == ["begun"]


def test_a_person_has_control_once_desktopd_has_stopped_the_agent(stack):
    task_id = begin_a_long_action(stack)

    assert stack.client.take_over(task_id).control == "agent"
    stack.until(task_id, "computer_fenced")
    assert stack.client.task(task_id).control == "person"

    stack.client.resume(task_id)
    assert stack.wait(task_id).status == "COMPLETED"
    assert [file.name for file in stack.client.files(task_id)] == ["begun"]
    assert len(stack.asked("executor")[1].images) == 2


def test_deleting_a_running_task_ends_it_and_drops_its_blobs(stack):
    task_id = begin_a_long_action(stack)
    home = stack.home_file(task_id, "")

    stack.client.delete(task_id)

    assert stack.http.get(f"/tasks/{task_id}").status_code == 404
    eventually(lambda: stack.sql("SELECT FROM tasks WHERE id = %s AND computer IS NULL", task_id))
    assert not home.exists()
    assert stack.sql("SELECT FROM blob_refs WHERE stream_id = %s", task_id) == []


def test_a_result_under_review_can_be_rejected_and_then_approved(stack):
    stack.script(executor=[say("A draft."), say("A better one.")])
    task = stack.do(review=True)
    assert (task.status, task.report) == ("NEEDS_REVIEW", "A draft.")

    stack.client.reject(task.id, "Too short.")
    assert stack.wait(task.id).report == "A better one."
    assert all("Too short." in stack.asked(role)[1].last_text for role in ("executor", "reflector"))

    assert stack.client.approve(task.id).status == "COMPLETED"


def test_a_spent_budget_waits_until_it_is_raised(stack):
    stack.script(executor=[*[Reply(tool("teleport"))] * 3, say("Done.")])
    task = stack.do(budget={"turns": 2})
    assert (task.status, len(stack.asked("executor"))) == ("NEEDS_HELP", 2)
    assert "budget of 2 turns" in task.reason

    assert stack.http.post(f"/tasks/{task.id}/resume").status_code == 409
    stack.client.resume(task.id, budget={"turns": 4})

    assert stack.wait(task.id).status == "COMPLETED"
