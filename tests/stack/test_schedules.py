"""Schedules through the API, the client and the command."""

import json

import pytest

from deskhand.client import ApiError, Status
from tests.stack.harness import Gate
from tests.support.standin import say


def refusal(call, *arguments, **fields):
    with pytest.raises(ApiError) as caught:
        call(*arguments, **fields)
    return f"{caught.value.status} {caught.value.detail}"


def test_a_schedule_from_its_making_to_its_deletion(stack):
    client, schedules, gate = stack.client, stack.client.schedules, Gate(say("Totalled."))
    stack.script(executor=gate)
    workspace = client.workspaces.create("timetabled", learns=False)
    bot = client.bots.create("timekeeper", workspace=workspace.id)
    when = {"cron": "0  9 29 Feb *", "timezone": "europe/berlin"}

    made = schedules.create("Leap day", **when, bot="timekeeper", model="claude-x", budget={"turns": 9})
    preview = schedules.preview(**when)
    assert (made.workspace, made.bot, made.timezone) == (workspace.id, bot.id, "Europe/Berlin")
    assert (made.in_words, made.next_runs) == (preview.in_words, preview.next_runs)
    assert [f"{at:%m-%d %H:%M}" for at in made.next_runs] == ["02-29 08:00"] * 5
    assert refusal(schedules.create, "leap DAY", workspace=workspace.id).startswith("409")
    assert "the schedule Leap day" in refusal(client.bots.delete, bot.id)
    assert "the schedule Leap day" in refusal(client.workspaces.archive, workspace.id)
    assert refusal(schedules.change, made.id, workspace="default").startswith("400 workspace")

    changed = schedules.change("leap day", description="Total the sales", reset=["models"])
    assert (changed.models, changed.budget.turns, changed.next_runs) == ({}, 9, made.next_runs)

    first, second = schedules.run(made.id), schedules.run(made.id)
    gate.open()
    task = stack.wait(first.task)
    assert (task.report, task.schedule, task.budget.turns) == ("Totalled.", made.id, 9)
    assert (second.outcome, second.task, first.task in second.reason) == ("skipped", None, True)
    page = stack.http.get(f"/schedules/{made.id}/runs?limit=1").json()
    rest = stack.http.get(f"/schedules/{made.id}/runs?limit=1&cursor={page['next']}").json()
    assert [run["status"] for run in page["items"] + rest["items"]] == [None, Status.COMPLETED]
    assert rest["next"] is None

    stack.settle(task.id)
    assert schedules.pause(made.id).next_runs == ()
    client.workspaces.archive(workspace.id)
    for call in (schedules.resume, schedules.run, schedules.change):
        assert "is archived" in refusal(call, made.id)
    client.workspaces.restore(workspace.id)
    assert schedules.resume(made.id).next_runs == made.next_runs

    schedules.delete(made.id)
    assert refusal(schedules.get, made.id).startswith("404")
    client.delete(task.id)
    client.bots.delete(bot.id)
    client.workspaces.delete(workspace.id)


def test_bad_fields_are_named(stack):
    for field, value in {
        "cron": "every day",
        "timezone": "Berlin",
        "overlap": "queue",
        "name": " ",
        "bot": "nobody",
        "verify": "",
        "run_at": "2030-01-01T00:00:00Z",
        "files": [{"name": "a", "base64": ""}],
    }.items():
        reply = stack.http.post("/schedules", json={"name": "refused", field: value})
        assert (reply.status_code, reply.json()["detail"].partition(":")[0]) == (400, field)
    assert refusal(stack.client.schedules.preview, "61 * * * *").startswith("400 cron: the minute")


def test_the_command(stack):
    def deskhand(*arguments):
        done = stack.site.run("schedules", *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert "Only when asked" in deskhand("create", "Say hello", "--param", "a=1", "--review")
    changed = json.loads(
        deskhand("set", "say hello", "--cron", "@yearly", "--param", "b=2", "--reset", "review", "--json")
    )
    assert (changed["params"], changed["review"], changed["cron"]) == ({"a": "1", "b": "2"}, False, "@yearly")
    task = stack.wait(deskhand("run", "say hello").strip())
    assert f"COMPLETED     {task.id}" in deskhand("runs", "say hello")
    assert task.description == "Say hello"
    stack.client.schedules.delete(changed["id"])
