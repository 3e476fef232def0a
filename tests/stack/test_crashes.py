"""Faults in the middle of things: no task is lost, and no effect happens twice."""

import asyncio
import signal

import nats
import pytest

from deskhand.bus.stream import STREAM
from tests.local.processes import eventually, family, process, survivors
from tests.stack.harness import ONE_DESKTOP_STEP, Gate, running_stack
from tests.support.standin import Reply, bash, computer, say

APPEND = "echo line >> ~/outputs/lines"
UNTIL_TOLD = "until [ -e ~/go ]; do sleep 0.05; done"
FILL_THE_CONVERSATION = Reply(bash("true"), usage={"input_tokens": 200_000})


def begin_an_action(stack, *then):
    stack.script(
        planner=ONE_DESKTOP_STEP, executor=[Reply(bash(f"{APPEND}; {UNTIL_TOLD}")), *then, say("Done.")]
    )
    task_id = stack.start()
    eventually(stack.home_file(task_id, "outputs/lines").exists)
    return task_id


def assert_one_line(stack, task_id):
    assert stack.wait(task_id).status == "COMPLETED"
    assert stack.read(task_id, "lines") == b"line\n"


def test_an_action_outlives_its_executor_and_gives_its_real_result(stack):
    task_id = begin_an_action(stack, FILL_THE_CONVERSATION)

    stack.kill("executor")
    stack.home_file(task_id, "go").touch()

    assert_one_line(stack, task_id)
    assert [result["outcome"] for result in stack.results(task_id)] == ["ok", "ok"]
    assert len(stack.data(task_id, "summary_made")) == 1


def test_an_action_cut_short_by_desktopd_is_unknown_and_not_repeated(stack):
    task_id = begin_an_action(stack, FILL_THE_CONVERSATION)

    stack.kill("desktopd")

    assert_one_line(stack, task_id)
    assert [result["outcome"] for result in stack.results(task_id)] == ["unknown", "ok"]
    told = stack.asked("executor")[1]
    assert told.results[0]["is_error"]
    assert "outcome unknown" in told.last_text.lower()
    assert "The desktop restarted." in told.last_text
    assert told.body["messages"][-1]["content"][-1]["type"] == "image"
    assert len(stack.data(task_id, "summary_made")) == 1


def test_a_click_chosen_for_a_desktop_that_has_since_restarted_is_not_made(stack):
    gate = Gate(Reply(computer("left_click", coordinate=[10, 10])))
    stack.script(planner=ONE_DESKTOP_STEP, executor=[gate, say("Done.")])
    task_id = stack.start()
    gate.wait_until_reached()

    stack.kill("desktopd")
    gate.open()

    assert stack.wait(task_id).status == "COMPLETED"
    assert [result["outcome"] for result in stack.results(task_id)] == ["not_run"]


def test_a_summarizer_killed_in_its_call_is_replaced(stack):
    gate = Gate(say("So far, one line."))
    executor = [Reply(bash(APPEND), usage={"input_tokens": 200_000}), say("Done.")]
    stack.script(planner=ONE_DESKTOP_STEP, executor=executor, summarizer=gate)
    task_id = stack.start()
    gate.wait_until_reached()

    stack.kill("summarizer")
    gate.open()

    assert_one_line(stack, task_id)
    assert "So far, one line." in stack.asked("executor")[-1].text


def test_both_tasks_finish_when_the_bus_comes_back(stack):
    workers = {(service.role, service.pid) for service in stack.client.services()}
    task_id = begin_an_action(stack)
    go, supervisor, bus = (
        stack.home_file(task_id, "go"),
        process(stack.process.pid),
        stack.site.child("nats-server"),
    )

    supervisor.send(signal.SIGSTOP)  # Or it would start the bus again at once.
    try:
        bus.send()
        go.touch()
        # The outage lasts until desktopd has missed ten seconds of heartbeats.
        eventually(
            lambda: stack.sql("SELECT FROM heartbeats WHERE beat IS NOT NULL AND now() - seen_at > '10 s'")
        )
    finally:
        supervisor.send(signal.SIGCONT)
    second = stack.start()

    assert_one_line(stack, task_id)
    assert stack.wait(second).status == "COMPLETED"
    assert [result["outcome"] for result in stack.results(task_id)] == ["ok"]
    eventually(lambda: {(service.role, service.pid) for service in stack.client.services()} == workers)


def test_losing_the_whole_stream_loses_no_work(stack):
    async def delete_stream():
        client = await nats.connect(stack.site.record.urls.nats)
        assert await client.jetstream().delete_stream(STREAM)
        await client.close()

    asyncio.run(delete_stream())

    assert stack.do().status == "COMPLETED"


def test_a_reply_that_arrives_while_postgres_is_down_is_kept(stack):
    gate = Gate(say("Paid for once."))
    stack.script(executor=gate)
    task_id = stack.start()
    gate.wait_until_reached()
    supervisor = process(stack.process.pid)

    supervisor.send(signal.SIGSTOP)
    try:
        for member in family(stack.site.child("postgres").pid):
            member.send()
        assert stack.http.post("/tasks", json={"description": "Too early."}, timeout=30).status_code == 503
        gate.open()
        eventually(lambda: len(stack.model.answered) == 2)
    finally:
        supervisor.send(signal.SIGCONT)

    assert stack.wait(task_id).report == "Paid for once."
    assert len(stack.asked("executor")) == 1


def test_a_task_that_crashes_its_handler_fails_alone(stack):
    gate = Gate(ONE_DESKTOP_STEP)
    stack.script(planner=[gate, ONE_DESKTOP_STEP])
    doomed = stack.start(files={"lost.txt": b"a file whose bytes go missing"})
    gate.wait_until_reached()
    stack.sql("DELETE FROM blob_chunks WHERE bytes = %s", b"a file whose bytes go missing")
    gate.open()

    failed, other = stack.wait(doomed), stack.do()

    assert failed.status == "FAILED"
    assert "MissingBlob" in failed.reason
    assert other.status == "COMPLETED"
    assert stack.settle(doomed)[-1].type == "computer_released"


@pytest.mark.timeout(300)
@pytest.mark.thorough
def test_after_everything_is_killed_the_task_goes_on_and_stopping_leaves_nothing(tmp_path):
    with running_stack(tmp_path) as stack:
        task_id = begin_an_action(stack)
        everything = family(stack.process.pid)
        for member in everything:
            member.send()
        eventually(lambda: not survivors(everything))

        again = stack.site.up()

        assert_one_line(stack, task_id)
        begin_an_action(stack)
        everything = family(again.pid)
        assert any("Xvnc" in name or "Xtigervnc" in name for name in survivors(everything))
        again.terminate()
        again.wait()
        assert survivors(everything) == []
