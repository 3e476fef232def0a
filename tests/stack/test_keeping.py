"""Backups, retention and upgrades, as an operator does them."""

import io
import os
import subprocess
import tarfile
from pathlib import Path

import pytest

from deskhand.client import ApiError
from deskhand.runtime.kept import owner_token
from tests.compat.in_flight import start_tasks
from tests.local.site import Site
from tests.stack.harness import ONE_DESKTOP_STEP, running_stack
from tests.stack.retaining import drop_all_screenshots
from tests.support.standin import Reply, bash, computer, say

LAST_RELEASE = "e78d02c"


@pytest.mark.thorough
def test_a_backup_made_during_work_comes_back_and_no_action_runs_twice(stack, tmp_path):
    stack.client.secrets.set("KEPT", "a long password")
    try:
        ids = start_tasks(stack, "backed-up")
        made = stack.site.run("backup", file := str(tmp_path / "backup"))
        assert "can read every secret" in made.stdout, made.stderr
        assert "overwrites nothing" in stack.site.run("restore", file).stderr
        stack.client.cancel(ids["acting"])
        stack.settle(ids["acting"])
        stack.client.computers.delete("backed-up")
    finally:
        stack.client.secrets.delete("KEPT")

    restored = Site(tmp_path).run("restore", file)

    assert "4 unfinished tasks" in restored.stdout, restored.stderr
    with running_stack(tmp_path) as new:
        assert owner_token(new.site.settings) == owner_token(stack.site.settings)
        statuses = [new.client.task(task_id).status for task_id in ids.values()]
        assert statuses == ["COMPLETED", "NEEDS_HELP", "NEEDS_REVIEW", "PAUSED", "PAUSED"]
        assert new.read(ids["done"], "copy.txt") == b"given"
        assert list(new.client.requests(ids["done"])) == list(stack.client.requests(ids["done"]))
        look = bash('cat note count; stat -c %a note; readlink link; echo -n "$KEPT" | wc -c; touch note')
        new.script(executor=[Reply(look), say("Done.")])
        new.client.resume(ids["acting"])
        assert new.wait(ids["acting"]).status == "COMPLETED"
        cut_short, looked = new.results(ids["acting"])
        assert (cut_short["outcome"], looked["exit_code"]) == ("unknown", 0)
        assert looked["text"].split() == ["kept", "ran", "750", "/etc/passwd", "15"]
        assert "restored from a backup" in new.asked("executor")[0].text
        new.client.say(ids["asking"], "The first.")
        assert new.wait(ids["asking"]).status == "COMPLETED"
        assert new.model.rejections == []


def test_a_task_without_its_screenshots_says_so_and_can_be_followed_up(stack):
    stack.script(planner=ONE_DESKTOP_STEP, executor=[Reply(computer("screenshot")), say("Seen.")])
    task_id = stack.do().id
    stack.settle(task_id)
    picture = stack.results(task_id)[0]["image"]["sha256"]
    planned, turn, *_ = [
        each.version for each in stack.client.events(task_id) if each.type == "model_replied"
    ]

    drop_all_screenshots(stack)

    with pytest.raises(ApiError, match="has been dropped") as refusal:
        stack.client.blob(task_id, picture)
    assert refusal.value.status == 410
    assert "cannot be rebuilt" in stack.site.run("replay", task_id, "--requests").stderr
    assert [stack.http.get(f"/tasks/{task_id}/requests/{each}").status_code for each in (planned, turn)] == [
        200,
        410,
    ]
    assert "Picture left out" in stack.http.get(f"/tasks/{task_id}/messages").text
    stack.model.received.clear()
    stack.client.say(task_id, "And now?")
    assert stack.wait(task_id).status == "COMPLETED"
    assert [request.role for request in stack.model.received][:3] == ["planner", "summarizer", "executor"]
    stack.settle(task_id)
    stack.client.delete(task_id)


def test_an_idempotency_key_does_not_bring_a_purged_task_back(stack):
    task_id = stack.do(idempotency_key="purged").id
    stack.client.delete(task_id)
    usage = stack.client.usage()

    assert "Erased" in stack.site.run("purge", "--yes").stdout

    assert stack.sql("SELECT type FROM events WHERE stream_id = %s", task_id) == [("task_purged",)]
    with pytest.raises(ApiError, match="was deleted"):
        stack.start(idempotency_key="purged")
    assert stack.client.usage() == usage


@pytest.mark.thorough
@pytest.mark.parametrize("is_stopped_first", [True, False])
def test_the_last_release_is_upgraded_with_tasks_in_flight(tmp_path, is_stopped_first):
    archive = subprocess.run(
        ["git", "archive", LAST_RELEASE], cwd=Path(__file__).parents[2], capture_output=True
    )
    if archive.returncode:
        pytest.skip("This needs the repository's history.")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(old := tmp_path / "old")
    code = os.pathsep.join(map(str, [*old.glob("libs/*"), *old.glob("services/*")]))

    with running_stack(tmp_path, PYTHONPATH=code) as stack:
        assert "No such command" in stack.site.run("migrate").stderr
        ids = start_tasks(stack, "desk")
        count = stack.home_file(ids["acting"], "count")
        assert stack.site.run("backup", "backup", PYTHONPATH="").returncode == 0
        del stack.site.env["PYTHONPATH"]
        stack.script()
        if is_stopped_first:
            stack.site.run("down")
        assert "0011_keeping.sql" in stack.site.run("migrate").stdout
        if not is_stopped_first:
            assert stack.http.post(f"/tasks/{ids['queued']}/cancel").is_server_error
            stack.site.run("down")
        stack.site.up()

        stack.client.say(ids["asking"], "The first.")
        stack.client.approve(ids["in_review"])
        assert {stack.wait(ids[name]).status.value for name in ("asking", "in_review", "acting")} == {
            "COMPLETED"
        }
        assert count.read_text() == "ran\n"
        for task_id in ids.values():
            assert set(stack.client.requests(task_id)) <= {request.raw for request in stack.model.received}
        assert stack.model.rejections == []
    assert "4 unfinished tasks" in Site(old).run("restore", str(tmp_path / "backup")).stdout
