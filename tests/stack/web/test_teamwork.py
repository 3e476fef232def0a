"""A task that is handed over, and a session that goes on from its report."""

import pytest
from playwright.sync_api import expect

from tests.stack.teams import by_description, remembered, unique
from tests.stack.web.browsing import look, shoot
from tests.stack.web.driving import region
from tests.support.standin import Reply, say, tool


@pytest.mark.thorough
def test_hand_over_help_on_another_computer_and_go_on_with_the_one_in_the_report(stack, page):
    client, session = stack.client, unique("spring")
    place = client.workspaces.create(unique("Finance"))
    office, vault = (
        client.computers.create(unique(name), workspace=place.id) for name in ("office", "vault")
    )
    elsewhere = client.computers.create(unique("elsewhere"))
    lead = client.bots.create("Lead", workspace=place.id, coordinator=True, throwaway=False)
    clerk = client.bots.create("Clerk", workspace=place.id, computers=[office.id, vault.id])
    name = vault.name
    report = f"It is on **{name}**, not {name}-old or [{name}](https://example.com).\n\n```\nssh {name}\n```"
    stack.script(
        summarizer=say("Invoices are filed by month."),
        executor=by_description(
            Audit=[Reply(tool("hand_over_task", bot=clerk.id, description="Find")), say("All is in order.")],
            Find=[Reply(tool("ask_user_to_take_over", reason="Please log in.", computer=name)), say(report)],
            Pay=[say("Paid.")],
        ),
    )
    main, about = page.get_by_role("main"), region(page, "About the task")
    computer, box = main.get_by_label("Computer"), main.get_by_role("textbox", name="Task")

    page.goto(f"/ui/?bot={lead.id}")
    expect(main.get_by_label("Workspace")).to_have_value(place.id)
    expect(computer.get_by_role("option")).to_have_text(["No computer", office.name, vault.name])
    box.fill("Audit")
    main.get_by_role("button", name="Details").click()
    main.get_by_label("Title").fill("The March audit")
    main.get_by_role("textbox", name="Session").fill(session)
    main.get_by_role("textbox", name="Params").fill("March")
    box.press("Enter")
    expect(main.get_by_role("alert")).to_contain_text("as name=value")
    main.get_by_role("textbox", name="Params").fill("month = March\nrule=a=b")
    look(page, "team-composer")
    box.press("Enter")
    page.wait_for_url("**/ui/tasks/*")
    parent = client.task(page.url.rpartition("/")[2])
    assert (parent.bot, parent.session, parent.params) == (
        lead.id,
        session,
        {"month": "March", "rule": "a=b"},
    )

    child = page.get_by_role("article", name="Handed over to Clerk")
    expect(child).to_contain_text("Needs help")
    expect(main).to_contain_text("It waits for a task that it has handed over.")
    shoot(page, "team-waiting")
    child.get_by_role("link", name="Find").click()
    expect(page.get_by_role("heading", name=f"The agent needs your help on {name}")).to_be_visible()
    shoot(page, "team-help")
    main.get_by_role("link", name=f"Go to {name}").click()
    expect(region(page, "From the task")).to_contain_text("Please log in.")
    look(page, "team-help-there")
    page.get_by_role("button", name=f"Take over {name}").click()
    page.get_by_role("button", name="Hand back and resume the task").click()

    mention = page.get_by_role("article", name="Report").locator("a[href*='/computers/']")
    expect(mention).to_have_text([name])
    look(page, "team-child")
    found = page.url.rpartition("/")[2]
    mention.click()
    expect(region(page, "From the task")).to_contain_text(f"The session’s next task will use {name}.")
    shoot(page, "team-switched")
    page.get_by_role("link", name="Next task in this session").click()
    expect(main).to_contain_text(f", on {name}")
    shoot(page, "team-next")
    box.fill("Pay")
    box.press("Enter")
    expect(page.get_by_role("article", name="Report")).to_contain_text("Paid.")
    following = page.url.rpartition("/")[2]
    [brief] = stack.data(following, "task_created")
    assert (brief["session"], brief["bot"]["id"], brief["computer"]["id"]) == (session, clerk.id, vault.id)

    page.goto(f"/ui/tasks/{found}")
    about.get_by_role("link", name="The March audit").click()
    expect(child).to_contain_text("Report: It is on")
    expect(main).to_contain_text("Left a carry-over")
    expect(main).to_contain_text("Drew 1 lesson")
    about.get_by_role("button", name="2 params").click()
    expect(region(page, "Params")).to_contain_text("March")
    look(page, "team-parent")
    page.get_by_role("link", name="Rewind", exact=True).click()
    expect(page.get_by_role("option", name="Kept its lessons in the workspace")).to_be_visible()
    shoot(page, "team-rewind")

    for task_id in (found, following, parent.id):
        stack.settle(remembered(stack, client.task(task_id)).id)
        client.delete(task_id)
    for bot in (lead, clerk):
        client.bots.delete(bot.id)
    for each in (office, vault, elsewhere):
        client.computers.delete(each.id)
    client.workspaces.delete(place.id)
