"""What surrounds a task in the page: signing in, the sidebar, the inbox, the history and the computers."""

import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from deskhand.runtime.kept import owner_token
from tests.local.processes import eventually
from tests.stack.harness import ONE_ANSWER, Gate
from tests.stack.web.browsing import NARROW, assert_accessible, shoot
from tests.support.standin import plan, say

LATER = datetime(2999, 1, 1, tzinfo=UTC)
MARKUP = "Pay <b>Müller & Co</b> for <img src=x> the March invoices"
NOTE_NOTIFICATIONS = """window.notified = [];
window.Notification = class extends Notification {
    constructor(...given) { super(...given); notified.push(this); }
}"""
NOTE_HOLDING_BACK = """(button) => new MutationObserver(() => { window.wasHeldBack = true; })
    .observe(button, { attributeFilter: ["aria-disabled"] })"""
CAN_BE_ZOOMED = """function can(part) {
    return !part || (getComputedStyle(part).touchAction === "auto" && can(part.parentElement));
}"""
ONE_TAB_LEADS = (
    "navigator.locks.query().then((locks) => locks.held.length === 1 && locks.pending.length === 1)"
)


def listed(page, name):
    return page.get_by_role("list", name=name, exact=True).get_by_role("listitem")


def test_signing_in_leads_to_the_wanted_page_and_the_frame_is_remembered(signed_out_page, stack):
    page = signed_out_page
    sidebar = page.get_by_role("navigation", name="Sidebar")

    page.goto("/ui/history?q=tea")
    page.get_by_label("Token").fill("not it")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not the token")
    assert_accessible(page)
    shoot(page, "sign-in")
    page.get_by_label("Token").fill(owner_token(stack.site.settings))
    page.keyboard.press("Enter")
    expect(page).to_have_url("/ui/history?q=tea")

    page.get_by_role("searchbox").press_sequentially("gi[c")
    expect(page).to_have_url(re.compile(r"/history\?q=.*gi%5Bc"))
    page.get_by_role("button", name="Settings").press("Enter")
    expect(page.get_by_role("menuitemradio", name="System theme")).to_be_focused()
    assert_accessible(page)
    shoot(page, "settings")
    page.get_by_role("button", name="Settings").focus()
    page.keyboard.type("gi")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    page.keyboard.press("Escape")
    shoot(page, "inbox-empty")

    page.get_by_role("separator", name="Sidebar width").press("End")
    page.get_by_role("button", name="Settings").click()
    page.get_by_role("menuitemradio", name="Dark").click()
    page.get_by_role("button", name="Hide sidebar").click()
    page.goto("/ui/nowhere")
    expect(page.get_by_role("heading", name="Not found")).to_be_visible()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    expect(sidebar).to_be_hidden()
    page.keyboard.press("[")
    expect(sidebar).to_have_css("width", "400px")

    page.route("**/assets/ComputersPage-*.js", lambda route: route.fulfill(status=404))
    page.get_by_role("link", name="Computers").click()
    expect(page.get_by_text("This page needs a reload")).to_be_visible()
    shoot(page, "upgraded")

    page.set_viewport_size(NARROW)
    page.get_by_role("button", name="Show sidebar").click()
    page.get_by_role("link", name="Inbox").click()
    expect(sidebar).to_be_hidden()
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert page.get_by_role("main").evaluate(CAN_BE_ZOOMED)

    page.evaluate("fetch('/ui/api/session', { method: 'DELETE' })")  # As another tab would.
    expect(page).to_have_url("/ui/sign-in")


@pytest.mark.thorough
def test_a_wait_is_counted_told_once_and_answered_and_a_lost_gateway_is_caught_up_with(page, stack):
    page.context.grant_permissions(["notifications"])
    page.context.add_init_script(NOTE_NOTIFICATIONS)
    working = Gate(say("Paid."))
    steps = plan("answer", ("Find the March invoices", "They are listed"), ("Pay each", "None is open"))
    stack.script(planner=steps, executor=working)
    page.goto("/ui/inbox")
    page.get_by_role("button", name="Notify me").click()
    other = page.context.new_page()
    other.goto("/ui/history")
    expect(other.get_by_text("No tasks yet")).to_be_visible()
    eventually(lambda: page.evaluate(ONE_TAB_LEADS))

    stack.client.pause(paused := stack.start("Renew the domain", run_at=LATER))
    task = stack.do(MARKUP, approve_plan=True)
    expect(page).to_have_title("(2) Inbox · deskhand")
    expect(other).to_have_title("(2) History · deskhand")
    expect(page.get_by_role("link", name="Inbox 2")).to_be_visible()
    expect(page.get_by_role("article").get_by_role("heading", level=2).first).to_have_text("Renew the domain")
    told = [title for tab in (page, other) for title in tab.evaluate("notified.map((each) => each.title)")]
    assert told == [f"Needs review: {MARKUP}"]
    other.close()
    assert_accessible(page)
    shoot(page, "inbox")

    approve = page.get_by_role("article", name=MARKUP).get_by_role("button", name="Approve")
    expect(approve).to_be_enabled()
    approve.evaluate(NOTE_HOLDING_BACK)
    stack.client.say(paused, "For two years.")  # It goes to the end, and the other card takes its place.
    eventually(lambda: page.evaluate("window.wasHeldBack"))
    approve.click()
    expect(page).to_have_title("(1) Inbox · deskhand")
    expect(listed(page, "Active")).to_contain_text(["1/2 Find the March invoices"])
    page.evaluate("notified[0].dispatchEvent(new Event('click'))")
    expect(page).to_have_url(f"/ui/tasks/{task.id}")

    page.get_by_role("link", name="History").click()
    expect(listed(page, "Tasks").first).to_contain_text("Working")
    working.wait_until_reached()
    banner = page.get_by_role("status", name="Connection").get_by_text("Reconnecting")
    stack.kill("api")
    working.open()
    banner.wait_for()
    expect(banner).to_be_hidden()
    expect(listed(page, "Tasks").first).to_contain_text("Completed")
    expect(listed(page, "Recent")).to_have_text([MARKUP])
    expect(listed(page, "Active")).to_have_count(0)


def test_the_history_is_searched_filtered_and_paged_by_its_address(page, stack):
    stack.do("Total 100% of the receipts")
    for number in range(26):
        stack.start(f"Send reminder {number}", run_at=LATER)
    rows = listed(page, "Tasks")

    page.goto("/ui/history")
    expect(rows).to_have_count(25)
    assert_accessible(page)
    shoot(page, "history")
    page.get_by_role("button", name="Older").click()
    expect(rows).to_contain_text(["Send reminder 0", "Total 100%"])
    page.reload()
    expect(rows).to_have_count(2)
    page.get_by_role("button", name="Newer").click()
    expect(rows.first).to_contain_text("Send reminder 25")

    page.get_by_role("searchbox").fill("0%")
    expect(rows).to_have_text([re.compile("Total 100%")])
    page.get_by_role("radio", name="Active").check()
    expect(page.get_by_text("No task matches")).to_be_visible()
    expect(page).to_have_url("/ui/history?q=0%25&status=active")
    shoot(page, "history-no-match")
    page.go_back()
    expect(page.get_by_role("radio", name="All")).to_be_checked()

    newest = stack.start("Raise prices by 10%", run_at=LATER)
    expect(rows.first).to_contain_text("Raise prices")
    stack.client.cancel(newest)
    expect(rows.first).to_contain_text("Cancelled")
    stack.client.delete(newest)
    expect(rows).to_have_count(1)


def test_a_computer_is_created_watched_and_deleted_and_its_machine_drained(page, stack):
    planning = Gate(ONE_ANSWER)
    stack.script(planner=planning)
    dialog, office = page.get_by_role("dialog"), listed(page, "Computers").filter(has_text="office")
    page.goto("/ui/computers")
    expect(listed(page, "Machines")).to_contain_text(["linux, test"])
    shoot(page, "computers-empty")

    page.get_by_role("button", name="New computer").click()
    page.get_by_label("Name").fill("a/b")
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("Use letters")
    assert_accessible(page)
    shoot(page, "computers-new")
    page.get_by_label("Name").fill("office")
    page.keyboard.press("Enter")
    expect(office).to_contain_text("Idle")

    task = stack.start("Download last month's invoices", computer="office")
    expect(office.get_by_role("link", name="Download last month's invoices")).to_be_visible()
    assert_accessible(page)
    shoot(page, "computers")
    page.get_by_role("button", name="Delete office").click()
    dialog.get_by_role("button", name="Delete").click()
    expect(dialog.get_by_role("alert")).to_contain_text("“Download last month's invoices” is using")
    shoot(page, "computers-refused")
    planning.open()
    stack.settle(task)
    dialog.get_by_role("button", name="Delete").click()
    expect(office).to_have_count(0)

    try:
        page.get_by_role("button", name="Drain").click()
        expect(listed(page, "Machines")).to_contain_text(["Drained"])
        page.get_by_role("button", name="Undrain").click()
        expect(page.get_by_role("button", name="Drain", exact=True)).to_be_visible()
        assert not any(machine.drained for machine in stack.client.computers.machines())
    finally:
        for machine in stack.client.computers.machines():
            stack.client.computers.undrain(machine.id)
