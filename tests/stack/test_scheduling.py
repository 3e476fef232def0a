"""Who runs when: one slot and one desktop, shared by two schedulers and two executors."""

import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from deskhand.cli.local.services import DESKHAND
from tests.local.processes import eventually
from tests.stack.harness import ONE_ANSWER, ONE_DESKTOP_STEP, Gate, running_stack
from tests.support.standin import Reply, bash, say, tool

ASK = Reply(tool("ask_user_to_take_over", reason="Well?"))


@pytest.fixture(scope="module")
def shared_stack(tmp_path_factory):
    limits = {"CONCURRENCY": "1", "DESKTOPS": "1", "EXECUTORS": "2", "COMPUTER_HOLD_S": "4"}
    variables = {f"DESKHAND_{name}": value for name, value in limits.items()}
    with running_stack(tmp_path_factory.mktemp("narrow"), **variables) as stack:
        rival = subprocess.Popen([*DESKHAND, "serve", "scheduler"], env=stack.site.env, cwd=stack.site.folder)
        try:
            eventually(lambda: len(stack.pids("scheduler")) == 2)
            yield stack
        finally:
            rival.terminate()
            rival.wait()


@pytest.mark.parametrize("the_plan", [ONE_ANSWER, ONE_DESKTOP_STEP], ids=["slots", "computers"])
def test_tasks_run_one_at_a_time_by_priority_and_then_by_age(stack, the_plan):
    gate = Gate(say("Done."))
    stack.script(planner=the_plan, executor=[gate, say("Done.")])
    stack.start()
    gate.wait_until_reached()
    low, older, urgent, newer = (stack.start(priority=name) for name in ("low", "Medium", "URGENT", None))
    assert len(list(stack.client.tasks(status="pending"))) == 4

    gate.open()

    assert sorted([low, older, urgent, newer], key=lambda id: stack.wait(id).updated_at) == [
        urgent,
        older,
        newer,
        low,
    ]
    assert len(stack.model.received) == 5 * 3  # No call was paid for twice.


def test_a_task_starts_no_earlier_than_its_time_and_holds_up_no_other(stack):
    far = stack.start(run_at=datetime.now(UTC) + timedelta(days=1), priority="URGENT")
    soon = datetime.now(UTC) + timedelta(seconds=1)

    task = stack.do(run_at=soon)

    assert task.status == "COMPLETED"
    assert stack.until(task.id, "task_admitted").at >= soon
    assert stack.client.task(far).status == "PENDING"


def test_a_waiting_task_frees_its_slot_and_in_time_its_computer_but_keeps_its_files(stack):
    stack.script(
        planner=ONE_DESKTOP_STEP,
        executor=[
            Reply(bash("echo kept > outputs/draft")),
            ASK,
            say("Other."),
            Reply(bash("cat outputs/draft")),
            say("Done."),
        ],
    )
    waiting = stack.do()

    other = stack.do()

    assert other.status == "COMPLETED"
    assert stack.until(waiting.id, "computer_released").at <= stack.until(other.id, "computer_leased").at
    stack.client.say(waiting.id, "Go on.")
    assert stack.wait(waiting.id).status == "COMPLETED"
    assert "has been replaced" in stack.asked("executor")[-2].last_text
    assert stack.results(waiting.id)[-1]["text"].strip() == "kept"
