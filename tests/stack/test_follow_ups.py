"""A message to a task that has ended, and taking its results away."""

import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from deskhand.client import ApiError
from tests.stack.harness import ONE_DESKTOP_STEP
from tests.support.standin import Reply, bash, plan, say, verdict

BUILD = bash(
    "cd ~/outputs; mkdir bin; echo one >archive; echo ls >bin/run; chmod +x bin/run; echo x >'..\\up'"
)
EDIT = bash("cd ~/outputs; echo two >>archive")


def test_a_follow_up_goes_on_with_its_conversation_and_files_and_replaces_only_its_own_copies(
    stack, tmp_path
):
    stack.script(
        planner=ONE_DESKTOP_STEP, executor=[Reply(BUILD), say("Wrote one."), Reply(EDIT), say("Wrote two.")]
    )
    task_id = stack.start("Write one.")
    stack.settle(task_id)
    (tmp_path / "archive").write_bytes(stack.read(task_id, "archive"))
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/run").write_text("mine")

    assert stack.client.say(task_id, "Now two.").report is None
    done = stack.site.run("tasks", "wait", task_id, "--out", tmp_path)

    assert (done.returncode, done.stdout) == (0, "Wrote two.\n")
    assert ("Message: Now two." in done.stderr, "mkdir bin" in done.stderr) == (True, False)
    assert all(words in stack.asked("executor")[2].raw.decode() for words in ("Wrote one.", "Now two."))
    assert [event.type for event in stack.settle(task_id)].count("task_completed") == 2
    saved = {name: (tmp_path / name).read_text() for name in ("archive", "bin/run", "bin/run (2)")}
    assert saved == {"archive": "one\ntwo\n", "bin/run": "mine", "bin/run (2)": "ls\n"}
    assert (tmp_path / "bin/run (2)").stat().st_mode & 0o100

    assert stack.site.run("tasks", "download", task_id, "--archive", tmp_path / "all.zip").returncode == 0
    with zipfile.ZipFile(tmp_path / "all.zip") as archive:
        found = {each.filename: (archive.read(each), each.external_attr >> 16) for each in archive.infolist()}
    assert found == {
        "archive": (b"one\ntwo\n", 0o100644),
        "bin/run": (b"ls\n", 0o100755),
        ".._up": (b"x\n", 0o100644),
    }


def test_run_gives_the_link_of_a_kept_preview_and_does_not_wait_for_it_to_go(stack):
    serve = bash("python3 -m http.server 8123 &>/dev/null & until (: </dev/tcp/127.0.0.1/8123); do :; done")
    stack.script(planner=plan("app_create", ("Serve", "It is served")), executor=[Reply(serve), say("Up.")])

    done = stack.site.run("run", "Make an app.")

    assert (done.returncode, done.stdout) == (0, "Up.\n")
    assert "Its preview is kept until" in done.stderr
    assert "port 8123: http://" in done.stderr
    assert next(stack.client.tasks()).computer is not None


def test_a_repeated_message_is_heard_once_and_reopens_once(stack):
    stack.script(reflector=[verdict("fail"), verdict("success")])
    task = stack.do()
    assert task.status == "FAILED"

    def send(_=None):
        return stack.client.say(task.id, "Try again.", idempotency_key="one")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(send, range(4)))
    assert stack.wait(task.id).status == "COMPLETED"

    assert send().status == "COMPLETED"
    assert (len(stack.data(task.id, "task_reopened")), len(stack.data(task.id, "message_sent"))) == (1, 1)
    assert zipfile.ZipFile(io.BytesIO(b"".join(stack.client.archive(task.id)))).namelist() == []


def test_a_follow_up_is_refused_once_its_computer_is_deleted_or_the_task_cancelled(stack):
    computer = stack.client.computers.create("short-lived")
    task_id = stack.start(computer=computer.name)
    ended = stack.settle(task_id)
    stack.client.computers.delete(computer.id)
    cancelled = stack.http.post("/tasks", json={"description": "x", "run_at": "2999-01-01T00:00:00Z"}).json()
    stack.client.cancel(cancelled["id"])

    for each, named in [(task_id, "short-lived, has been deleted.*new task"), (cancelled["id"], "CANCELLED")]:
        with pytest.raises(ApiError, match=named) as refused:
            stack.client.say(each, "More.")
        assert refused.value.status == 409
    assert stack.client.task(task_id).version == ended[-1].version
