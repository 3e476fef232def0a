"""A team's whole round: coordinator, workspace, secrets, lesson and schedule."""

from tests.local.processes import eventually
from tests.stack.harness import ONE_ANSWER, ONE_DESKTOP_STEP, Gate
from tests.stack.teams import by_description, remembered, unique
from tests.support.leaks import places_holding
from tests.support.login_site import KEYS, PASSWORD, SEED
from tests.support.standin import Reply, computer, say, tool

LESSON, CARRY_OVER = "The portal wants a one-time code.", "The portal showed the March statement."


def summarize(request):
    return say(LESSON if "five lessons" in request.body["system"][0]["text"] else CARRY_OVER)


def test_a_bot_logs_in_for_a_coordinator_and_a_scheduled_task_remembers_it_but_nothing_keeps_the_secret(
    stack,
):
    client, place, site = stack.client, unique("Banking"), stack.login
    lead = client.bots.create(unique("Lead"), coordinator=True).name
    clerk = client.bots.create(unique("Clerk"), description="Works the portal.").name
    hand_over = Gate(Reply(tool("hand_over_task", bot=clerk, workspace=place, description="Log in")))
    log_in = Reply(tool("browser_open", url=site.url), computer("type", text=KEYS))
    stack.script(
        planner=[ONE_ANSWER, ONE_DESKTOP_STEP, ONE_ANSWER],
        executor=by_description(
            Organise=[Reply(tool("create_workspace", name=place)), hand_over, say("It is organised.")],
            Again=[say("Nothing is new.")],
            **{"Log in": [log_in, Reply(tool("browser_text")), say(f"I am in, with {PASSWORD}.")]},
        ),
        summarizer=summarize,
    )

    parent = stack.start("Organise", bot=lead, session="statements")
    hand_over.wait_until_reached()
    client.secrets.set("SITE_PASSWORD", PASSWORD, workspace=place, sites=[site.address])
    client.secrets.set("SITE_SEED", SEED, workspace=place, description="For the portal's codes.")
    hand_over.open()
    parent = stack.wait(parent)
    child = remembered(stack, parent.children[0])
    [lesson] = client.workspaces.lessons(place)

    schedule = client.schedules.create(
        "Statement", cron="* * * * *", description="Again", bot=clerk, workspace=place, session="statements"
    )
    eventually(lambda: any(each.task for each in client.schedules.runs(schedule.id)), 90)
    client.schedules.pause(schedule.id)
    second = remembered(stack, stack.wait([*client.schedules.runs(schedule.id)][-1].task))

    assert [each.status for each in (parent, child, second)] == ["COMPLETED"] * 3
    assert (site.attempts, child.workspace) == ([True], client.workspaces.get(place).id)
    assert "Signed in with [masked:SITE_PASSWORD]" in stack.results(child.id)[-1]["text"]
    assert (lesson.text, lesson.task, second.schedule) == (LESSON, child.id, schedule.id)
    told = stack.asked("executor")[-1].text
    assert [each in told for each in ("Again", LESSON, CARRY_OVER, "For the portal's codes.")] == [True] * 4
    assert places_holding(stack, PASSWORD) == places_holding(stack, SEED) == []
    searched = " ".join(places_holding(stack, child.id))
    assert [each in searched for each in ("postgres:events", "jetstream", "logs/", "model:")] == [True] * 4
    client.schedules.delete(schedule.id)
