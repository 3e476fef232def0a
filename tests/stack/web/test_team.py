"""Bots and workspaces in the page: setting them up, arranging the sidebar, and what a role leaves of it."""

import re
import uuid

import pytest
from playwright.sync_api import expect

from tests.local.processes import eventually
from tests.stack.harness import FAR_OFF
from tests.stack.web.browsing import NARROW, WIDE, assert_accessible, shoot
from tests.stack.web.test_shell import listed
from tests.support.standin import say


def unique(name):
    return f"{name} {uuid.uuid4().hex[:4]}"


def group(page, workspace):
    return page.get_by_role("region", name=f"Workspace {workspace}", exact=True)


def choose(page, row, choice):
    """With the keyboard alone."""
    page.get_by_role("button", name=f"Options for {row}", exact=True).press("Enter")
    page.get_by_role("menuitem", name=choice).press("Enter")


def drag(page, row, target):
    """To the upper edge of `target`, with the button still down."""
    row.hover()
    page.mouse.down()
    box = target.bounding_box()
    for offset in (60, 62):  # The first move only starts the drag.
        page.mouse.move(box["x"] + offset, box["y"] + 4, steps=3)


@pytest.mark.thorough
def test_bots_tasks_and_workspaces_are_moved_by_mouse_and_by_keyboard(page, stack):
    client = stack.client
    shop = client.workspaces.create(unique("Shop"), quotas={"tasks": 0, "computers": 2, "daily_usd": 5})
    books = client.workspaces.create(unique("Books"))
    client.workspaces.change(shop.id, position=-2)  # Above those that other tests have left.
    client.workspaces.change(books.id, position=-1)
    buyer, packer = (client.bots.create(unique(name), workspace=shop.id) for name in ("Buyer", "Packer"))
    till = client.computers.create(unique("till"), workspace=shop.id)
    clerk = client.bots.create(unique("Clerk"), workspace=shop.id, computers=[till.id])
    in_shop, in_books = group(page, shop.name), group(page, books.name)
    page.goto("/ui/inbox")
    expect(in_shop).to_contain_text("at its quota of running tasks")

    stack.start("Reorder the tea", bot=buyer.id)
    count = stack.start("Count the stock", workspace=shop.id, run_at=FAR_OFF)
    expect(listed(in_shop, "Bots")).to_contain_text([f"{buyer.name} Queued", packer.name, clerk.name])
    drag(page, in_shop.get_by_role("link", name=packer.name), in_shop.get_by_role("link", name=buyer.name))
    page.mouse.up()
    expect(listed(in_shop, "Bots")).to_contain_text([packer.name, buyer.name, clerk.name])
    eventually(lambda: client.bots.get(packer.id).position < buyer.position)
    drag(page, in_shop.get_by_role("link", name="Count the stock"), in_books)
    expect(in_books).to_have_attribute("data-drop", "into")
    page.mouse.up()
    expect(listed(in_books, "Active")).to_contain_text(["Count the stock"])
    eventually(lambda: client.task(count).workspace == books.id)

    choose(page, f"bot {packer.name}", "Move down")
    expect(page.get_by_text(f"Moved {packer.name} after {buyer.name}.")).to_be_attached()
    assert buyer.position < client.bots.get(packer.id).position < clerk.position
    in_books.get_by_role("button", name="Contents of").click()
    choose(page, f"bot {packer.name}", f"Move to {books.name}")
    expect(in_books.get_by_role("button", name=packer.name)).to_be_focused()
    eventually(lambda: client.bots.get(packer.id).workspace == books.id)

    choose(page, f"bot {clerk.name}", f"Move to {books.name}")
    expect(page.get_by_role("alert")).to_contain_text(f"{till.name} is not in the workspace {books.name}")
    expect(in_shop.get_by_role("button", name=clerk.name)).to_be_focused()
    assert_accessible(page)
    shoot(page, "team-sidebar")
    page.set_viewport_size(NARROW)
    page.get_by_role("button", name="Show sidebar").click()
    page.get_by_role("button", name="Options for task Count the stock").click()
    assert_accessible(page)
    page.get_by_role("menuitem", name=f"Move to {shop.name}").click()
    expect(listed(in_shop, "Active")).to_have_count(2)
    page.set_viewport_size(WIDE)

    drag(page, in_books.get_by_role("link", name=books.name), in_shop)
    page.mouse.up()
    eventually(lambda: client.workspaces.get(books.id).position < -2)
    page.reload()
    expect(page.get_by_role("region", name=re.compile("^Workspace ")).first).to_contain_text(books.name)
    in_shop.get_by_role("link", name=clerk.name).click()
    expect(page.get_by_role("checkbox", name=till.name)).to_be_checked()
    page.get_by_role("button", name="Delete bot").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(listed(page, "Its bots")).to_have_text([re.compile(buyer.name)])
    client.computers.delete(till.id)


@pytest.mark.thorough
def test_a_workspace_and_its_bot_are_set_up_used_and_shown_to_a_viewer(page, stack):
    client, place, name = stack.client, unique("Accounts"), unique("Bookkeeper")
    main, dialog = page.get_by_role("main"), page.get_by_role("dialog")
    stack.script(summarizer=say("- Invoices are under <b>Billing</b>.\n- The portal is slow."))
    page.goto("/ui/")
    page.get_by_role("button", name="Add a bot or a workspace").click()
    page.get_by_role("menuitem", name="New workspace").click()
    main.get_by_label("Name").fill(place)
    main.get_by_label("Context").fill("Amounts are in euros.")
    main.get_by_label("Dollars a day").press_sequentially("2.05")
    main.get_by_role("button", name="Create workspace").click()
    main.get_by_role("link", name="New bot").click()

    main.get_by_label("Name", exact=True).fill(name)
    main.get_by_label("Prompt").fill("Check every total twice.")
    main.get_by_label("All built-in tools").uncheck()
    main.get_by_label("run_node").uncheck()
    main.get_by_role("button", name="Add rule").click()
    main.get_by_label("Tool", exact=True).fill("bsh")
    main.get_by_role("button", name="Create bot").click()
    expect(main.get_by_role("alert")).to_contain_text("Rule 1 names 'bsh'")
    assert_accessible(page)
    shoot(page, "bot-new")
    page.reload()
    main.get_by_label("Tool", exact=True).fill("bash")
    main.get_by_role("button", name="Create bot").click()
    expect(main.get_by_role("heading", name=name)).to_be_visible()
    main.get_by_label("Description").fill("Pays and files invoices")
    client.bots.change(name, throwaway=False)  # As another admin might, meanwhile.
    main.get_by_role("button", name="Save").click()
    expect(main.get_by_text("Saved", exact=True)).to_be_visible()
    bot, workspace = client.bots.get(name), client.workspaces.get(place)
    assert (bot.workspace, bot.prompt, bot.throwaway) == (workspace.id, "Check every total twice.", False)
    assert ("bash" in bot.tools, "run_node" in bot.tools, bot.rules[0].tool) == (True, False, "bash")
    assert (bot.description, workspace.quotas.daily_usd) == ("Pays and files invoices", 2.05)

    main.get_by_role("link", name=place).click()
    done = stack.do("Pay the March invoices", bot=name)
    later = stack.start("Pay the April invoices", bot=name, run_at=FAR_OFF)
    lessons = listed(main, "Lessons")
    expect(lessons).to_contain_text(["The portal is slow.", "Invoices are under <b>Billing</b>."])
    expect(lessons.first.get_by_role("link")).to_have_attribute("href", f"/ui/tasks/{done.id}")
    assert_accessible(page)
    shoot(page, "workspace")
    lessons.last.get_by_role("button", name="Edit lesson").click()
    dialog.get_by_role("textbox").fill("Invoices are under Payments.")
    dialog.get_by_role("button", name="Save").click()
    lessons.first.get_by_role("button", name="Delete lesson").click()
    dialog.get_by_role("button", name="Delete").click()
    expect(lessons).to_have_text([re.compile("under Payments.*edited")])

    main.get_by_role("button", name="Archive or delete").click()
    page.get_by_role("menuitem", name="Archive").click()
    dialog.get_by_role("button", name="Archive").click()
    expect(dialog.get_by_role("alert")).to_contain_text("“Pay the April invoices”")
    client.cancel(later)
    dialog.get_by_role("button", name="Archive").click()
    expect(group(page, place)).to_have_count(0)
    shoot(page, "workspace-archived")
    main.get_by_role("button", name="Restore").click()
    expect(listed(group(page, place), "Recent")).to_have_count(2)

    viewer = client.tokens.create(unique("auditor"), {place: "viewer"})
    page.goto("about:blank")
    assert page.request.post("/ui/api/session", data={"token": viewer.token}).status == 204
    refused = []
    page.on("response", lambda response: response.status >= 400 and refused.append(response.url))
    page.goto("/ui/")
    expect(listed(main, "Tasks")).to_have_count(2)
    expect(page.get_by_text(f"Signed in as {viewer.name} viewer of {place}")).to_be_visible()
    main.get_by_role("radio", name="Mine").check()
    expect(main.get_by_text("No task matches")).to_be_visible()
    page.get_by_role("link", name="Computers").click()
    expect(main.get_by_text("None is named")).to_be_visible()
    expect(main.get_by_role("button")).to_have_count(0)
    page.get_by_role("link", name=name).click()
    expect(main.get_by_label("Prompt")).to_be_disabled()
    expect(main.get_by_label("run_python")).to_be_checked()
    expect(page.get_by_role("button", name=re.compile("^(Options for|Add a bot|Delete|Save)"))).to_have_count(
        0
    )
    assert_accessible(page)
    shoot(page, "bot-viewer")
    assert refused == []
    client.tokens.revoke(viewer.id)
