"""Imported tasks on the real stack: read, exported, resumed and followed up."""

import io
import json
import zipfile

import pytest

from tests.stack.harness import ONE_DESKTOP_STEP
from tests.stack.importing import imported
from tests.stack.retaining import drop_all_screenshots
from tests.support.bytebot_database import MODEL
from tests.support.standin import Reply, bash, say


def test_the_api_shows_it_all_and_a_finished_task_takes_a_follow_up(stack, database_server):
    with imported(stack, database_server, "COMPLETED") as (bytebot, task_id):
        rows = bytebot.sql(
            'SELECT role::text, content, id, "summaryId" FROM "Message" ORDER BY "createdAt"'
        ).fetchall()
    messages, (first, second) = [*stack.client.messages(task_id)], stack.client.summaries(task_id)

    shown = json.loads(json.dumps([each.content for each in messages]).replace("take_over", "user_action"))
    assert shown[1:] == [row[1] for row in rows[1:]]
    assert [each.role.upper() for each in messages] == [row[0] for row in rows]
    assert [each.summary_id for each in messages] == [*[first.id] * 3, second.id, *[None] * 5]
    assert (first.text, second.parents) == ("The portal is open.", [first.id])
    [file] = stack.data(task_id, "task_created")[0]["files"]
    assert stack.client.blob(task_id, file["blob"]["sha256"]) == b"400\n12.50\n"
    names = zipfile.ZipFile(io.BytesIO(b"".join(stack.client.export(task_id)))).namelist()
    assert sum(name.startswith("blobs/") for name in names) == 5
    address = f"{stack.site.settings.server_url}/tasks/{task_id}"  # Bytebot's own routes.
    task, said = stack.http.get(address).json(), stack.http.get(f"{address}/messages?limit=99").json()
    back = [(each["role"], each["content"], each["id"], each["summaryId"]) for each in said]
    assert (back[0][1], back[1:]) == (rows[0][1], rows[1:])
    assert (task["model"], task["completedAt"]) == (MODEL, "2025-08-04T09:30:13.125Z")
    assert [(each["name"], each["type"]) for each in task["files"]] == [("März.csv", "text/plain")]
    assert stack.model.received == []

    stack.client.say(task_id, "And in dollars?")

    assert stack.wait(task_id).report == "Done."
    for role in ("planner", "executor"):
        told = stack.asked(role)[0].text
        assert told.index("Leave out drafts.") < told.index("ended as COMPLETED") < told.index("in dollars?")
        assert [each for each in ("The person has signed in.", "412.50") if each not in told] == []
        assert "I will open the portal." not in told  # Its summary stands in for it.


@pytest.mark.thorough
def test_an_unfinished_task_resumes_with_its_files_and_runs_nothing_old(stack, database_server):
    with imported(stack, database_server, "RUNNING") as (_, task_id):
        assert stack.client.task(task_id).status == "PAUSED"
    stack.script(planner=ONE_DESKTOP_STEP, executor=[Reply(bash("cat ~/inputs/März.csv")), say("412.50")])

    stack.client.resume(task_id)

    assert stack.wait(task_id).status == "COMPLETED"
    assert [each["text"].split() for each in stack.results(task_id)] == [["400", "12.50"]]
    opening = stack.asked("executor")[0]
    assert ("pay now" in opening.text, len(opening.body["messages"])) == (True, 1)
    stack.settle(task_id)
    checked = stack.site.run("replay", "--check", task_id)
    assert checked.returncode == 0, checked.stdout + checked.stderr
    assert len(stack.site.run("replay", task_id, "--requests").stdout.splitlines()) == len(
        stack.model.received
    )


@pytest.mark.thorough
def test_it_goes_to_its_workspace_and_retention_drops_only_its_screenshots(stack, database_server):
    workspace = stack.client.workspaces.create("From before").id
    with imported(stack, database_server, "COMPLETED", "--workspace", "from before") as (_, task_id):
        assert stack.client.task(task_id).workspace == workspace
    assert stack.site.run("tasks", "wait", task_id).stdout.count("412.50") == 1

    drop_all_screenshots(stack)

    shown = json.dumps([each.content for each in stack.client.messages(task_id)])
    assert (shown.count("[Picture left out.]"), '"image"' in shown, '"document"' in shown) == (3, False, True)
    assert len(stack.sql("SELECT 1 FROM blob_refs WHERE stream_id = %s", task_id)) == 2
    stack.client.delete(task_id)
    stack.client.workspaces.delete(workspace)
