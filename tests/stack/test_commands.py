"""`deskhand run`, `tasks` and `replay`, as a person at a shell."""

import json
import re
import signal
import socket
import subprocess
from types import SimpleNamespace

import pytest

from deskhand.cli.local.services import DESKHAND
from tests.local.site import Site
from tests.stack.harness import ONE_DESKTOP_STEP, Gate
from tests.support.receivers import http_receiver
from tests.support.standin import Reply, StandIn, bash, plan, say, tool, verdict
from tests.support.viewer import Viewer, pointer


def test_run_shows_progress_prints_the_report_and_saves_files_beside_the_persons_own(stack, tmp_path):
    stack.script(
        planner=ONE_DESKTOP_STEP,
        executor=[Reply(bash("tr a-z A-Z < inputs/a.txt > outputs/a.txt")), say("Shouted.")],
    )
    (tmp_path / "a.txt").write_text("quiet")

    done = stack.site.run("run", "Shout it.", "--file", tmp_path / "a.txt", "--out", tmp_path)

    assert (done.returncode, done.stdout) == (0, "Shouted.\n")
    for shown in (
        "Plan (desktop)",
        "bash tr a-z A-Z",
        "Step 1, success",
        "✓ 1. Do it",
        "4 model calls",
        "executor    2 model calls",
        "$0.0",
    ):
        assert shown in done.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "a.txt": "quiet",
        "a (2).txt": "QUIET",
    }


def test_every_flag_of_run_reaches_the_task_and_json_prints_only_it(stack):
    flags = (
        "--title T --param a=b=c --priority High --run-at 2001-02-03T04:05Z --budget-usd 2 --review --json"
        ' --approve-plan --verify true --output-schema {"type":"array"}'
        " --model claude-sonnet-5-6 --reflector-model openai/x"
    )

    done = stack.site.run("run", "Go.", *flags.split())

    task = json.loads(done.stdout)
    assert (done.returncode, done.stderr, task["status"]) == (3, "", "NEEDS_REVIEW")
    assert (task["title"], task["params"], task["priority"]) == ("T", {"a": "b=c"}, "HIGH")
    assert (task["run_at"], task["budget"]["usd"]) == ("2001-02-03T04:05:00Z", 2)
    assert (task["review"], task["approve_plan"], task["verify"]) == (True, True, "true")
    assert task["output_schema"] == {"type": "array"}
    assert (task["models"]["executor"], task["models"]["reflector"]) == ("claude-sonnet-5-6", "openai/x")


def test_a_failed_task_exits_1_and_its_text_cannot_drive_the_terminal(stack):
    stack.script(reflector=verdict("fail", "No\x1b]0;title\x07 [bold]way"))

    done = stack.site.run("run", "Go.")

    assert (done.returncode, done.stdout.count("No\ufffd]0;title\ufffd [bold]way\n")) == (1, 1)
    assert "Not finished:\n1. Answer" in done.stdout
    assert "[bold]way" in done.stderr
    assert "\x1b" not in done.stderr


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["run", " "], "TEXT"),
        (["run", "Go.", "--file", "missing.txt"], "missing.txt"),
        (["run", "Go.", "--param", "novalue"], "NAME=VALUE"),
        (["run", "Go.", "--run-at", "soon"], "--run-at"),
        (["run", b"Caf\xe9"], "description"),
        (["run", "Go.", "--output-schema", "missing.json"], "missing.json"),
        (["tasks", "show", "nope"], "no task"),
        (["tasks", "list", "--status", "lost"], "status"),
    ],
)
def test_a_usage_error_exits_2_and_names_the_cause(stack, arguments, named):
    done = stack.site.run(*arguments)

    assert (done.returncode, named in done.stderr, "Traceback" in done.stderr) == (2, True, False)


def test_a_detached_task_is_steered_by_the_tasks_commands(stack):
    stack.script(
        executor=[Reply(tool("ask_user_to_take_over", reason="Which one?")), say("Draft."), say("Final.")]
    )
    run = stack.site.run
    task_id = run("run", "Pick one.", "--detach", "--review").stdout.strip()

    waiting = run("tasks", "wait", task_id)
    assert (waiting.returncode, f"deskhand tasks say {task_id}" in waiting.stdout) == (3, True)
    run("tasks", "say", task_id, "The left one.")
    assert stack.wait(task_id).report == "Draft."
    run("tasks", "reject", task_id, "--note", "Again.")
    assert stack.wait(task_id).report == "Final."
    assert json.loads(run("tasks", "approve", task_id, "--json").stdout)["status"] == "COMPLETED"

    assert run("tasks", "list").stdout.split()[::3] == [task_id, "COMPLETED"]
    assert "Final." in run("tasks", "show", task_id).stdout
    timeline = run("replay", task_id).stdout.splitlines()
    assert [line.split()[2] for line in timeline] == [event.type for event in stack.client.events(task_id)]


def test_a_person_drives_a_tasks_screen_and_the_task_goes_on_with_their_work(stack):
    asking = Reply(tool("ask_user_to_take_over", reason="Type."))
    stack.script(planner=ONE_DESKTOP_STEP, executor=[asking, say("Thanks.")])
    task = stack.do()
    where = {"env": stack.site.env, "cwd": stack.site.folder}
    with (
        subprocess.Popen(
            [*DESKHAND, "tasks", "drive", task.id], stdout=subprocess.PIPE, text=True, **where
        ) as drive,
        socket.socket(socket.AF_UNIX) as vnc,
    ):
        try:
            vnc.connect(next(line for line in drive.stdout if "vncviewer" in line).split()[-1])
            viewer = Viewer(SimpleNamespace(send=vnc.sendall, recv=lambda _: vnc.recv(65536)))
            vnc.sendall(pointer(30, 40, 1) + pointer(30, 40))
            viewer.picture()
        finally:
            drive.terminate()

    assert stack.wait(task.id).report == "Thanks."
    assert [gesture["action"] for gesture in stack.data(task.id, "person_acted")[0]["gestures"]] == ["click"]


def test_ctrl_c_cancels_the_task(stack):
    gate = Gate(say("Too late."))
    stack.script(executor=gate)
    where = {"env": stack.site.env, "cwd": stack.site.folder}
    with subprocess.Popen([*DESKHAND, "run", "Go."], stderr=subprocess.PIPE, **where) as run:
        next(line for line in run.stderr if b"Plan" in line)
        run.send_signal(signal.SIGINT)
        run.communicate()
    gate.open()

    assert (run.returncode, [task.status for task in stack.client.tasks()]) == (1, ["CANCELLED"])


@pytest.mark.thorough
def test_with_no_stack_up_run_and_replay_each_start_one_and_leave_none(tmp_path):
    app = plan("app_create", ("Build", "It is built"))
    replies = {"planner": app, "executor": say("Done."), "reflector": verdict("success")}
    with StandIn(lambda request: replies[request.role]) as model, http_receiver() as webhook:
        variables = {
            "ANTHROPIC_API_KEY": model.key,
            "ANTHROPIC_BASE_URL": model.url,
            "DESKHAND_DESKTOPS": "1",
            "DESKHAND_WEBHOOK_URL": f"http://{webhook.address}/",
        }
        with Site(tmp_path, **variables) as site:
            done = site.run("run", "Go.")
            assert (done.returncode, site.record, len(webhook.got)) == (0, None, 1)
            assert "A preview of its app needs `deskhand up`" in done.stderr
            task_id = re.search(r"Task (\S+)", done.stderr)[1]

            replayed = site.run("replay", task_id, "--requests").stdout.splitlines()

            assert [json.loads(line) for line in replayed] == [request.body for request in model.received]
            assert site.record is None
