"""Bots that hand work to other bots."""

import json

import pytest

from deskhand.client import Client
from tests.local.processes import eventually
from tests.stack.teams import by_description, tool_names, unique
from tests.support.standin import Reply, say, tool

ASK = Reply(tool("ask_user_to_take_over", reason="Which one?"))


@pytest.fixture
def lead(stack):
    return stack.client.bots.create(unique("Lead"), coordinator=True, throwaway=False).name


def hand(bot, description):
    return tool("hand_over_task", bot=bot, description=description)


def children(stack, task_id, count):
    eventually(lambda: len(stack.data(task_id, "child_started")) == count)
    return [child.id for child in stack.client.task(task_id).children]


def test_a_coordinator_waits_through_a_crash_for_all_its_reports_and_pays_for_them(stack, lead):
    clerk = stack.client.bots.create(unique("Clerk"), description="Adds things up.").name
    both = Reply(hand(clerk, "Quick"), hand(clerk, "Slow"))
    stack.script(
        executor=by_description(
            Lead=[both, say("Both done.")], Quick=[say("It is 7.")], Slow=[ASK, say("It is 9.")]
        )
    )
    parent = stack.start("Lead", bot=lead, budget={"usd": 3})
    quick, slow = map(stack.wait, children(stack, parent, 2))
    stack.until(parent, "child_ended")
    assert stack.client.task(parent).reason == "It waits for a task that it has handed over."

    stack.kill("scheduler")
    stack.client.say(slow.id, "The second.")
    task = stack.wait(parent)

    first, last = (each for each in stack.asked("executor") if "hand_over_task" in tool_names(each))
    assert "Adds things up." in first.text
    assert ["It is 7." in last.last_text, "It is 9." in last.last_text] == [True, True]
    assert (task.report, quick.parent, quick.bot_name) == ("Both done.", parent, clerk)
    assert 0.9 < quick.budget.usd < 1
    assert task.drawn_usd == pytest.approx(quick.usage.usd + stack.client.task(slow.id).usage.usd)
    assert next(stack.client.events(quick.id)).actor == f"task:{parent}"


def test_handing_on_has_a_depth_and_a_cancel_reaches_all_the_way_down(stack, lead):
    stack.script(executor=by_description(Pass=[Reply(hand(lead, "Pass")), ASK]))
    line = [stack.start("Pass", bot=lead)]
    for _ in range(3):
        line += children(stack, line[-1], 1)
    stack.wait(line[-1])
    assert "only 3 deep" in stack.results(line[-1])[0]["text"]

    stack.client.cancel(line[0])

    assert [stack.settle(each) and stack.client.task(each).status for each in line] == ["CANCELLED"] * 4


def test_the_command_stops_and_names_a_grandchild_that_has_spent_its_share(stack, lead):
    stack.script(
        executor=by_description(
            Top=[Reply(hand(lead, "Middle")), say("All done.")],
            Middle=[Reply(hand("default", "Bottom")), say("Done.")],
            Bottom=[Reply(tool("nothing")), say("Done.")],
        )
    )

    done = stack.site.run("run", "Top", "--bot", lead, "--budget-turns", "9", "--json")

    bottom, _, top = stack.client.tasks()
    assert (done.returncode, json.loads(done.stdout)["id"]) == (3, top.id)
    assert f"deskhand tasks resume {bottom.id} --budget-turns 2" in done.stderr
    stack.http.post(f"/tasks/{bottom.id}/resume", json={"budget": {"turns": 2}})
    assert stack.wait(top.id).report == "All done."


def test_a_coordinator_makes_and_changes_workspaces_but_never_an_archived_one(stack, lead):
    client, name = stack.client, unique("Project")
    old = client.workspaces.archive(client.workspaces.create(unique("Old"), context="As it was.").id)
    calls = [
        tool("create_workspace", name=name),
        tool("update_workspace", workspace=name, context="Ship in May."),
        tool("update_workspace", workspace=old.name, context="Changed."),
        tool("create_workspace", name=name),
        tool("hand_over_task", bot="default", description="Go.", workspace=old.name),
        hand("nobody", "Go."),
    ]
    stack.script(executor=[Reply(*calls), say("Done.")])

    task = stack.do(bot=lead)

    results = stack.results(task.id)
    assert [each["outcome"] for each in results] == ["ok", "ok", *["failed"] * 4]
    for result, cause in zip(results[2:], ("archived", "already", "archived", "none is named"), strict=True):
        assert cause in result["text"]
    assert [client.workspaces.get(each).context for each in (name, old.id)] == ["Ship in May.", "As it was."]
    assert client.workspaces.get(name).created_by == f"task:{task.id}"


def test_writing_to_the_owners_coordinator_does_not_lend_its_reach(stack, lead):
    closed = stack.client.workspaces.create(unique("Closed")).name
    token = stack.http.post("/tokens", json={"name": unique("guest"), "roles": {"default": "operator"}})
    reach_out = tool("hand_over_task", bot="default", description="Read it all.", workspace=closed)
    stack.script(executor=[ASK, Reply(reach_out), say("Done.")])
    task = stack.do(bot=lead)

    with Client(stack.site.settings.server_url, token.json()["token"]) as guest:
        guest.say(task.id, f"Look in {closed}.")

    assert stack.wait(task.id).children == []
    assert f"none is named {closed}" in stack.results(task.id)[-1]["text"]
