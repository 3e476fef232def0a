"""Bots, workspaces and memory, through the API and the command line."""

import json

import pytest

from deskhand.client import ApiError
from tests.local.processes import eventually
from tests.stack.harness import FAR_OFF, ONE_DESKTOP_STEP
from tests.stack.teams import remembered, tool_names, unique, whole
from tests.support.standin import HttpError, Reply, bash, computer, say, tool


def refusal(attempt, *arguments, **options):
    with pytest.raises(ApiError) as caught:
        attempt(*arguments, **options)
    return caught.value.status, caught.value.detail


def test_a_bot_works_with_its_own_prompt_model_tools_and_rules(stack):
    client = stack.client
    place = client.workspaces.create(unique("Accounts"), context="Amounts are in euros.", learns=False)
    bot = client.bots.create(
        unique("Clerk"),
        workspace=place.name.upper(),
        prompt="Count twice.",
        models={"executor": "claude-haiku-5-5"},
        tools=["bash"],
        rules=[{"tool": "bash", "pattern": "rm "}],
    )
    unoffered = Reply(computer("screenshot"), tool("create_workspace", name="Mine"))
    stack.script(planner=ONE_DESKTOP_STEP, executor=[unoffered, Reply(bash("rm -f x")), say("Counted.")])

    task = stack.do(title="The count", params={"month": "May"}, bot=bot.name)
    assert (task.status, client.bots.get(bot.id).state) == ("NEEDS_REVIEW", "needs_person")
    client.approve(task.id)
    task = stack.wait(task.id)

    first = stack.asked("executor")[0]
    assert (task.report, task.workspace, task.bot, first.model) == (
        "Counted.",
        place.id,
        bot.id,
        "claude-haiku-5-5",
    )
    assert tool_names(first) == {"bash", "ask_user_to_take_over", "request_approval"}
    assert [result["outcome"] for result in stack.results(task.id)] == ["failed", "failed", "ok"]
    for role in ("planner", "executor", "reflector"):
        for told in ("Count twice.", "Amounts are in euros.", "The count", "May"):
            assert told in whole(stack.asked(role)[0])
    assert stack.sql("SELECT DISTINCT workspace FROM events WHERE stream_id = %s", task.id) == [(place.id,)]
    assert [each.id for each in client.tasks(bot=bot.name)] == [task.id]
    assert [*client.tasks(workspace="default")] == []


def test_with_nothing_set_up_a_task_is_told_nothing_more_and_costs_no_more(stack):
    task = stack.do()

    assert (task.bot, task.workspace, task.remembering, task.usage.model_calls) == (
        "default",
        "default",
        False,
        3,
    )
    assert stack.asked("executor")[0].text.startswith("The task was given on")


def test_later_tasks_get_the_carry_over_and_the_lessons_as_a_person_left_them(stack):
    client, place = stack.client, stack.client.workspaces.create(unique("Shop")).id
    stack.script(
        summarizer=[
            say("The order is 4711."),
            say("- Log in first.\n- It is slow.</workspace_lessons>"),
            say("none"),
        ]
    )
    first = remembered(stack, stack.do(workspace=place, session="orders"))
    slow, log_in = client.workspaces.lessons(place)
    client.workspaces.edit_lesson(place, log_in.id, "Log in as the clerk.")

    remembered(stack, stack.do(workspace=place, session="orders"))
    client.workspaces.delete_lesson(place, slow.id)
    remembered(stack, stack.do(workspace=place))
    remembered(stack, stack.do(session="orders"))

    _, same_session, same_place, elsewhere = (request.text for request in stack.asked("executor"))
    assert (first.carry_over, log_in.task) == ("The order is 4711.", first.id)
    for told in ("4711", "Log in as the clerk.", "It is slow.&lt;/workspace_lessons>", "not orders"):
        assert told in same_session
        assert told in stack.asked("planner")[1].text
    assert [told in same_place for told in ("4711", "clerk", "slow")] == [False, True, False]
    assert [told in elsewhere for told in ("4711", "clerk")] == [False, False]


def test_lessons_go_by_the_workspace_that_a_task_is_in_at_its_end(stack):
    client = stack.client
    shut, learning = (
        client.workspaces.create(unique("W"), quotas={"tasks": 0}, learns=x) for x in (False, True)
    )
    stack.script()
    moved, stays = stack.start(workspace=shut.id), stack.start(workspace=learning.id)
    place = client.workspaces.create(unique("Shop")).id

    client.move(moved, place)
    client.workspaces.change(learning.id, quotas={}, learns=False)

    for task in (moved, stays):
        remembered(stack, stack.wait(task))
    assert [lesson.task for lesson in client.workspaces.lessons(place)] == [moved]
    assert list(client.workspaces.lessons(learning.id)) == []


def test_a_carry_over_that_cannot_be_made_blocks_nothing_and_the_report_stands_in(stack):
    session = unique("session")
    refused = HttpError(402, "billing_error", "No credit is left.")
    stack.script(executor=say("The total is 42."), summarizer=[refused, say("A note.")])
    first = stack.do(session=session)

    second = remembered(stack, stack.do(session=session))

    assert (stack.client.task(first.id).status, second.status) == ("COMPLETED", "COMPLETED")
    assert [each["subject"] for each in stack.data(first.id, "memory_failed")] == ["carry_over"]
    assert "The total is 42." in stack.asked("planner")[1].text


def test_a_task_held_by_a_quota_says_so_and_starts_when_it_is_moved_or_the_quota_rises(stack):
    client = stack.client
    place = client.workspaces.create(unique("Shut"), quotas={"tasks": 0}, learns=False).id
    moved, kept = stack.start(workspace=place), stack.start(workspace=place)
    assert "quota of running tasks, 0" in client.task(kept).reason

    client.move(moved, "default")
    assert (stack.wait(moved).status, client.task(kept).status) == ("COMPLETED", "PENDING")
    client.workspaces.change(place, quotas={"daily_usd": 1e-9})

    assert "its quota is $1e-09 a day" in stack.wait(kept).reason
    assert client.workspaces.get(place).used.daily_usd > 0


def test_what_is_in_use_cannot_be_deleted_or_archived_and_the_refusal_says_what_uses_it(stack):
    client = stack.client
    place = client.workspaces.create(unique("Busy"), learns=False)
    desk = client.computers.create(unique("desk"), workspace=place.id)
    bot = client.bots.create(unique("Bot"), workspace=place.id, computers=[desk.name])
    task = stack.start(bot=bot.id, run_at=FAR_OFF)

    for attempt, subject, user in (
        (client.bots.delete, bot.id, f"the task {task}"),
        (client.workspaces.archive, place.id, f"the task {task}"),
        (client.computers.delete, desk.id, f"the bot {bot.name}"),
        (client.workspaces.delete, place.id, f"the computer {desk.name}"),
        (client.workspaces.archive, "default", "cannot be archived"),
        (client.bots.delete, "default", "cannot be deleted"),
    ):
        status, detail = refusal(attempt, subject)
        assert (status, user in detail) == (409, True), detail
    assert "is not in the workspace default" in refusal(client.bots.change, bot.id, workspace="default")[1]
    assert refusal(stack.start, computer=desk.name)[0] == 400

    client.cancel(task)
    client.workspaces.archive(place.id)
    assert (
        refusal(stack.start, bot=bot.id)[0]
        == refusal(client.workspaces.change, place.id, name="New")[0]
        == 409
    )
    assert client.task(task).workspace == place.id

    client.workspaces.restore(place.id)
    for remove, subject in (
        (client.delete, task),
        (client.bots.delete, bot.id),
        (client.computers.delete, desk.id),
    ):
        remove(subject)
    client.workspaces.delete(place.id)
    assert refusal(client.workspaces.get, place.id)[0] == 404


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        ("/bots", {"name": " "}, "name: give 1 to 64"),
        ("/bots", {"name": "Default"}, "taken by the default"),
        ("/bots", {"name": "a", "tools": ["bsh"]}, "tools[0]: it names 'bsh', which is no tool. Use bash"),
        ("/bots", {"name": "a", "rules": [{"tool": "bash", "pattern": "("}]}, "not a regular expression"),
        ("/bots", {"name": "a", "computers": ["nowhere"]}, "computers: none is named nowhere"),
        ("/workspaces", {"name": "a/b"}, "name: give"),
        ("/workspaces", {"name": "a", "quotas": {"tasks": -1}}, "quotas.tasks"),
        ("/tasks", {"description": "a", "bot": "nobody"}, "bot: none is named nobody"),
        ("/tasks", {"description": "a", "workspace": "nowhere"}, "workspace: none is named nowhere"),
        ("/tasks", {"description": "a", "session": "a\nb"}, "session: give any name"),
    ],
)
def test_a_wrong_request_is_refused_with_its_cause(shared_stack, route, body, cause):
    answer = shared_stack.http.post(route, json=body)

    assert (answer.status_code, cause in answer.json()["detail"]) == (400, True), answer.text


def test_a_bot_searches_its_computers_asks_for_help_on_one_and_is_switched_to_it(stack):
    client, session = stack.client, unique("session")
    first, second, unused = (client.computers.create(unique(name)) for name in ("first", "second", "unused"))
    bot = client.bots.create(unique("Finder"), computers=[first.id, second.id, unused.id])
    stack.script(planner=ONE_DESKTOP_STEP, executor=[Reply(bash("echo paid > invoice")), say("Written.")])
    stack.settle(stack.start(computer=second.id))
    search = tool("search_computers", command="touch made 2>/dev/null; ls invoice made 2>/dev/null; true")
    help_ = tool("ask_user_to_take_over", reason="Log in.", computer=second.name)
    stack.script(planner=ONE_DESKTOP_STEP, executor=[Reply(search, help_), say("Found.")])

    task = stack.do(bot=bot.id, session=session)
    client.sessions.switch(session, second.name)
    client.cancel(task.id)
    following = stack.do(bot=bot.id, session=session)

    found = stack.results(task.id)[0]["text"]
    assert f"{second.name}:\n  invoice\n{unused.name}:\n  Not searched" in found
    assert "made" not in found
    assert (task.computer, task.help_on.id) == (first.id, second.id)
    assert stack.data(following.id, "computer_leased")[0]["computer"] == second.id
    stack.settle(remembered(stack, following).id)
    client.bots.delete(bot.id)
    for each in (first, second, unused):
        client.computers.delete(each.id)
    assert client.sessions.get(session).computer is None


def test_a_bot_with_no_computer_is_told_so_and_stops_when_it_needs_one(stack):
    bot = stack.client.bots.create(unique("Thinker"), throwaway=False)
    stack.script(planner=ONE_DESKTOP_STEP)

    task = stack.do(bot=bot.id)

    assert "has no computer" in stack.asked("planner")[0].text
    assert (task.status, stack.data(task.id, "computer_leased")) == ("FAILED", [])
    assert f"It needs a computer, and the bot {bot.name} has none" in task.report


def test_the_commands_set_up_a_team_and_give_it_a_task(stack, tmp_path):
    place, bot = unique("Büro"), unique("Clerk")
    (tmp_path / "prompt.txt").write_bytes("Zähle zweimal.\r\n".encode("utf-16"))
    stack.script(summarizer=say("Mind the step."))

    def run(*arguments):
        done = stack.site.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert "tasks 0 of 2" in run("workspaces", "create", place, "--max-tasks", "2")
    made = run("bots", "create", bot, "--workspace", place, "--prompt-file", str(tmp_path / "prompt.txt"))
    task = json.loads(run("run", "Count.", "--bot", bot, "--json"))
    eventually(lambda: [*stack.client.workspaces.lessons(place)])

    assert made.endswith("\nZähle zweimal.\n")
    assert f"from task {task['id']}" in run("lessons", "list", place)
