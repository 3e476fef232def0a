"""Setting up tokens, secrets, servers, schedules and people in the browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.stack.teams import unique
from tests.stack.web.browsing import look, shoot, watched_page


def row(page, name):
    return page.get_by_role("main").get_by_role("listitem").filter(has=page.get_by_role("heading", name=name))


def choose(page, name, action):
    page.get_by_role("button", name=f"Actions for {name}").click()
    page.get_by_role("menuitem", name=action).click()


def remove(page, name, action="Delete"):
    choose(page, name, action)
    page.get_by_role("dialog").get_by_role("button", name=action).click()
    expect(row(page, name)).to_have_count(0)


def test_a_new_token_is_kept_as_a_secret_and_lets_a_server_list_its_tools(stack, page):
    name, secret, server = unique("robot"), unique("KEY").upper().replace("-", "_"), unique("desk")
    dialog = page.get_by_role("dialog")

    page.goto("/ui/people")
    page.get_by_role("button", name="New token").click()
    dialog.get_by_label("Name").fill(name)
    page.keyboard.press("Enter")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    dialog.get_by_role("button", name="Copy the token").click()
    expect(dialog.get_by_role("button", name="Copied the token")).to_be_visible()
    token = page.evaluate("navigator.clipboard.readText()")
    shoot(page, "manage-token")

    page.goto("/ui/secrets")
    page.get_by_role("button", name="New secret").click()
    dialog.get_by_label("Name").fill(secret)
    dialog.get_by_label("Value").fill("short")
    page.keyboard.press("Enter")
    expect(dialog.get_by_label("Value")).to_have_accessible_description(re.compile("Give at least 6"))
    look(page, "manage-secret-refused")
    dialog.get_by_label("Value").fill(f"{token}\n")
    dialog.get_by_label("Description").fill("For deskhand's own tasks")
    dialog.get_by_role("button", name="Save").click()
    expect(row(page, secret)).to_contain_text("by you")
    assert token not in page.content()
    shoot(page, "manage-secrets")

    page.goto("/ui/servers")
    address = page.get_by_text(re.compile("/api/v1/mcp$")).inner_text()
    shoot(page, "manage-servers-none")
    page.get_by_role("button", name="Add server").click()
    dialog.get_by_label("Name").fill(server)
    dialog.get_by_label("Address", exact=True).fill(address)
    dialog.get_by_label("Headers").fill(f"Authorization: Bearer {{{{secret:{secret}}}}}")
    shoot(page, "manage-server-form")
    dialog.get_by_role("button", name="Add").click()
    row(page, server).get_by_text(re.compile(r"^\d+ tools$")).click()
    expect(row(page, server)).to_contain_text(f"{server}__create_task")
    look(page, "manage-servers")
    remove(page, server)

    page.goto("/ui/secrets")
    remove(page, secret)
    page.goto("/ui/people")
    remove(page, name, "Revoke")
    assert stack.http.get("/me", headers={"Authorization": f"Bearer {token}"}).status_code == 401
    page.goto("/ui/changes")
    expect(page.get_by_role("main").get_by_role("listitem").first).to_contain_text(f"the access of {name}")
    look(page, "manage-changes")


@pytest.mark.thorough
def test_a_schedule_is_run_and_an_invited_viewer_only_watches_until_made_an_operator(stack, page, browser):
    name, guest = unique("Stocktake"), unique("guest")
    dialog = page.get_by_role("dialog")

    page.goto("/ui/schedules")
    page.get_by_role("button", name="New schedule").click()
    dialog.get_by_label("Name").fill(name)
    dialog.get_by_label("Task").fill("Count the stock.")
    dialog.get_by_label("Cron line").fill("0 25 * * *")
    expect(dialog.get_by_label("Cron line")).to_have_attribute("aria-invalid", "true")
    dialog.get_by_label("Cron line").fill("30 9 29 2 *")
    dialog.get_by_label("Time zone").fill("Asia/Tokyo")
    expect(dialog.get_by_role("listitem").first).to_contain_text(re.compile(r"Feb 29, \d+, 9:30\sAM"))
    dialog.get_by_text("More").click()
    dialog.get_by_label("Params").fill("shelf=4")
    look(page, "manage-schedule-form")
    dialog.get_by_role("button", name="Create").click()
    choose(page, name, "Pause")
    expect(row(page, name)).to_contain_text("Paused")
    choose(page, name, "Edit")
    dialog.get_by_label("Task").fill("Count the stock twice.")
    dialog.get_by_role("button", name="Save").click()
    row(page, name).get_by_role("button", name="Run now").click()
    expect(row(page, name)).to_contain_text("Completed")
    look(page, "manage-schedules")
    row(page, name).get_by_role("link", name="Completed").click()
    address = page.url
    task = stack.client.task(address.rpartition("/")[2])
    assert (task.description, task.params) == ("Count the stock twice.", {"shelf": "4"})
    page.get_by_role("link", name="Started by a schedule").click()
    expect(dialog).to_contain_text("Asked for by you")
    shoot(page, "manage-runs")

    page.goto("/ui/people")
    page.get_by_role("button", name="Invite").click()
    dialog.get_by_label("Name").fill(guest)
    dialog.get_by_role("combobox", name=re.compile("^default", re.I)).select_option("Viewer")
    look(page, "manage-invite")
    dialog.get_by_role("button", name="Make the link").click()
    link = dialog.get_by_text("/ui/sign-in#code=").inner_text()
    dialog.get_by_role("button", name="Done").click()
    shoot(page, "manage-people")
    with watched_page(browser, stack.site.settings.server_url) as theirs:
        theirs.goto(link)
        theirs.wait_for_url(lambda url: "sign-in" not in url)
        theirs.goto(address)
        expect(theirs.get_by_text("You can watch this task.")).to_be_visible()
        expect(theirs.get_by_role("button", name="More actions")).to_have_count(0)
        shoot(theirs, "manage-viewer")

        page.get_by_role("button", name=f"Roles of {guest}").click()
        dialog.get_by_role("combobox", name=re.compile("^default", re.I)).select_option("Operator")
        dialog.get_by_role("button", name="Save").click()
        theirs.get_by_role("textbox", name="Message").fill("Once more.")
        theirs.keyboard.press("Enter")
        expect(theirs.get_by_role("article", name="Earlier report")).to_be_visible()
    remove(page, guest, "Revoke")
    page.goto(address)
    expect(page.get_by_role("region", name="Conversation")).to_contain_text(f"{guest}Once more.")
    page.goto("/ui/schedules")
    remove(page, name)
