"""A task in words gets done on a real desktop, whichever process dies on the way."""

import json

import pytest

from deskhand.cli.local.services import ROLES
from tests.stack.killing import sign_while_killing
from tests.support.guest_book import ENTRY, NAME, NOTE, signing_script


def assert_signed_once(stack, task):
    assert (task.status, task.reason) == ("COMPLETED", None)
    assert stack.book.entries == [ENTRY]
    assert stack.read(task.id, "receipt.txt").decode() == f"{NAME}: {NOTE}\n"
    assert [step.status for step in task.plan] == ["COMPLETED", "COMPLETED"]


def test_a_two_step_task_fills_a_real_form_after_one_retry_and_replays_exactly(stack):
    stack.model.script = signing_script

    task = stack.do(stack.book.task)

    assert_signed_once(stack, task)
    assert [each["verdict"] for each in stack.data(task.id, "step_judged")] == ["success", "retry", "success"]
    assert task.report.startswith(f"The guest book is signed as {NAME}.")
    assert task.usage.model_calls == len(stack.model.answered)
    assert all(stack.book.task in request.text for request in stack.model.received)

    click = next(
        each for each in stack.data(task.id, "action_finished") if each["call"]["name"] == "left_click"
    )
    assert "Guest book" in click["result"]["window"]["title"]
    assert stack.client.blob(task.id, click["result"]["before"]["sha256"]).startswith(b"\x89PNG")

    replayed = stack.site.run("replay", task.id, "--requests").stdout
    assert replayed.encode() == b"".join(request.raw + b"\n" for request in stack.model.received)

    stack.settle(task.id)
    rows = stack.projections()
    stack.sql("UPDATE tasks SET status = 'FAILED'; DELETE FROM blob_refs; DELETE FROM task_texts")
    assert stack.site.run("rebuild").returncode == 0
    assert stack.projections() == rows
    assert json.loads(stack.site.run("replay", task.id, "--at", "1", "--json").stdout)["status"] == "PENDING"


@pytest.mark.parametrize(
    "role",
    [
        each if each in ("executor", "desktopd") else pytest.param(each, marks=pytest.mark.thorough)
        for each in ROLES
    ],
)
def test_killing_any_service_changes_nothing_and_repeats_nothing(stack, role):
    task = sign_while_killing(stack, role)

    assert_signed_once(stack, task)
    answered = [(each["reply"], each["index"]) for each in stack.data(task.id, "action_finished")]
    assert len(answered) == len(set(answered))
