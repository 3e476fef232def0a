"""A routine in a browser, when the application has changed or a process dies at the worst moment."""

import threading

import pytest

from tests.stack.changed_versions import play_changed, row
from tests.support.ledger_clerk import teach, teacher
from tests.support.standin import say

ENDINGS = {
    "moved": "succeeded",
    "reordered": "succeeded",
    "restyled": "succeeded",
    "below_the_fold": "succeeded",
    "look_alike": "succeeded",
    "slower": "succeeded",
    "reworded_thanks": "succeeded",
    "renamed_field": "repaired",
    "renamed_button": "repaired",
    "new_dialog": "repaired",
    "twin_button": "stopped",
    "silent_refusal": "stopped",
}


@pytest.fixture
def routines(stack):
    yield stack.client.routines
    for routine in stack.client.routines.list():
        stack.client.routines.delete(routine.id)


@pytest.mark.timeout(600)
@pytest.mark.parametrize(
    ("changes", "patience_s"),
    [(["look_alike", "renamed_field"], 3), pytest.param(ENDINGS, 8, marks=pytest.mark.thorough)],
)
def test_on_a_changed_application_it_succeeds_is_repaired_or_stops(
    stack, ledger, routines, changes, patience_s
):
    teach(stack, ledger, "taught", verify=ledger.verify)
    file = routines.file("taught").replace("\nsteps:", f"\npatience_s: {patience_s}\nsteps:")

    endings = {change: play_changed(stack, ledger, file, change, repair=True) for change in changes}

    assert endings == {change: ENDINGS[change] for change in changes}


@pytest.mark.parametrize(
    ("role", "verifies", "status"),
    [
        ("desktopd", True, "COMPLETED"),
        pytest.param("desktopd", False, "NEEDS_HELP", marks=pytest.mark.thorough),
        pytest.param("executor", False, "COMPLETED", marks=pytest.mark.thorough),
    ],
)
def test_a_death_as_the_row_arrives_never_sends_it_twice(stack, ledger, routines, role, verifies, status):
    teach(stack, ledger, "taught", verify=ledger.verify if verifies else None)
    calls, killed = len(stack.model.received), threading.Event()
    ledger.entries, ledger.on_entry = [], lambda _: (stack.kill(role), killed.set())

    task = stack.wait(routines.run("taught", row("a")).id)

    assert killed.is_set()
    assert (task.status, ledger.entries, len(stack.model.received)) == (status, [row("a")], calls)


@pytest.mark.thorough
@pytest.mark.parametrize(("verifies", "status"), [(False, "NEEDS_HELP"), (True, "COMPLETED")])
def test_a_model_that_does_the_whole_job_for_one_step_is_not_followed_by_a_second_entry(
    stack, ledger, routines, verifies, status
):
    teach(stack, ledger, "taught", verify=ledger.verify if verifies else None)
    file = routines.file("taught").replace("\nsteps:", "\npatience_s: 2\nsteps:")
    assert "name: Note" in file
    routines.save("taught", file=file.replace("name: Note", "name: Remark"))
    overeager = teacher(ledger, row("a"))
    ledger.entries = []
    stack.model.script = lambda request: (
        say("It is done.") if request.role == "executor" and ledger.entries else overeager(request)
    )

    task = stack.wait(routines.run("taught", row("a")).id)

    assert (task.status, ledger.entries) == (status, [row("a")]), task.reason
    assert verifies or "The page sent something" in task.reason
