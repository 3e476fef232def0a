"""`deskhand eval` on a stack that is up: what is scored, what is not, and that nothing is left running."""

import json
import re
import signal
import subprocess

import pytest

from deskhand.cli.local.ports import free_port
from deskhand.cli.local.services import DESKHAND
from tests.stack.harness import ONE_DESKTOP_STEP, Gate
from tests.support.standin import HttpError, Reply, bash, say, verdict


@pytest.fixture
def suite(tmp_path):
    path = tmp_path / "suite.toml"
    path.write_text(
        '[[task]]\nname = "telltale"\nkind = "telltales"\ndescription = "40 + 2?"\ncheck.answer = "42"\n'
    )
    return str(path)


def ends(stack):
    return [task.status for task in stack.client.tasks()]


def test_a_bad_key_is_a_fault_that_is_not_scored_and_stops_the_eval(stack, suite):
    stack.script(planner=HttpError(401, "authentication_error", "invalid x-api-key"))

    done = stack.site.run("eval", suite, "--repeat", "5")

    assert done.returncode == 2
    assert "ANTHROPIC_API_KEY" in done.stdout
    assert "No run was scored.\nNot scored: 3 with a fault of the set-up, 2 not started." in done.stdout
    assert ends(stack) == ["CANCELLED"] * 3


def test_a_spent_budget_and_a_call_for_help_are_the_agents_failures(stack, suite):
    stack.script(reflector=[verdict("retry"), verdict("needs_help", "I need a calculator.")])

    done = stack.site.run("eval", suite, "--repeat", "2", "--budget-turns", "1", "--json")

    runs = json.loads(done.stdout)["runs"]
    assert [(run["outcome"], run["status"]) for run in runs] == [("failure", "NEEDS_HELP")] * 2
    assert "budget" in runs[0]["why"]
    assert "calculator" in runs[1]["why"]
    assert (done.returncode, ends(stack)) == (1, ["CANCELLED"] * 2)


def test_deskhands_own_words_in_a_failure_are_not_the_agents_answer(stack, tmp_path):
    (path := tmp_path / "own.toml").write_text(
        "[[task]]\nname = 'count'\ndescription = 'How many?'\ncheck.answer = '\\b3\\b'\n"
    )
    stack.script(executor=[*[say("I cannot tell.")] * 3, say("There are 3.")], reflector=verdict("retry"))

    runs = json.loads(stack.site.run("eval", str(path), "--repeat", "2", "--json").stdout)["runs"]

    assert "all 3 of its attempts" in runs[0]["why"]
    assert [(run["outcome"], run["status"]) for run in runs] == [("failure", "FAILED"), ("success", "FAILED")]


def test_ctrl_c_cancels_what_runs_and_reports_what_it_has(stack, suite):
    gate = Gate(say("Too late."))
    stack.script(executor=[say("It is 42."), gate])
    argv = [*DESKHAND, "eval", suite, "--repeat", "3", "--json"]
    with subprocess.Popen(argv, cwd=stack.site.folder, env=stack.site.env, stdout=subprocess.PIPE) as command:
        gate.wait_until_reached()
        command.send_signal(signal.SIGINT)
        report = json.loads(command.communicate()[0])
    gate.open()

    assert [run["outcome"] for run in report["runs"]] == ["success", "interrupted"]
    assert (report["totals"]["planned"], report["totals"]["scored"], command.returncode) == (3, 1, 1)
    assert ends(stack) == ["CANCELLED", "COMPLETED"]


def test_a_tasks_name_and_kind_never_reach_the_model(stack, suite):
    stack.script(executor=say("It is 42."))

    assert stack.site.run("eval", suite).returncode == 0

    assert {request.role for request in stack.model.received} == {"planner", "executor", "reflector"}
    assert [request for request in stack.model.received if b"telltale" in request.raw] == []


def test_sites_that_sandboxes_cannot_reach_are_refused_before_anything_is_spent(stack):
    done = stack.site.run("eval", "--only", "support-ticket")

    assert done.returncode == 2
    assert "add 127.0.0.1:9992 to DESKHAND_SANDBOX_ALLOW" in done.stderr
    assert ends(stack) == []


def test_a_site_that_the_stack_was_started_without_is_a_fault_and_no_false_success(stack):
    def fetch(request):
        return Reply(bash("curl " + re.search(r"http://127\S+/", request.text)[0]))

    stack.script(planner=ONE_DESKTOP_STEP, executor=[fetch, say("Done.")])
    port = str(free_port())

    done = stack.site.run(
        "eval", "--only", "support-ticket", "--site-port", port, DESKHAND_SANDBOX_ALLOW=f"127.0.0.1:{port}"
    )

    assert done.returncode == 2
    assert f"Restart the stack with 127.0.0.1:{port} in DESKHAND_SANDBOX_ALLOW" in done.stdout
