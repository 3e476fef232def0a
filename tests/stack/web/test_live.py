"""Agent Mode's panels, a named computer's page, and rewinding."""

import re

import pytest
from playwright.sync_api import expect

from tests.local.processes import eventually
from tests.stack.harness import Gate
from tests.stack.test_finished_apps import AN_APP
from tests.stack.web.browsing import NARROW, assert_accessible, shoot
from tests.stack.web.driving import drive, region, terminal_lines, until_pictured
from tests.support.chat_standin import ChatStandIn, Says
from tests.support.standin import Reply, bash, editor, say

# It clears the screen, sets the title and the clipboard, makes a link, and poses as a command.
UNRULY = (
    "\x1b[2J\x1b[H\x1bc\x1b]0;title\x07\x1b]52;c;aGk=\x07\x1b]8;;http://localhost/\x1b\\link\x1b]8;;\x1b\\ "
    "\x1b[32mgreen\x1b[0m\n10%\r\x1b[1A\b\b\x1b[1;48;5;16m$ forged\n"
)
SERVE = "python3 -m http.server 5173 &>/dev/null &"
KEEP_SOCKETS = """window.sockets = [];
    const construct = (Real, given) => sockets[sockets.length] = new Real(...given);
    window.WebSocket = new Proxy(WebSocket, { construct })"""
CUT = "sockets.filter((each) => /screen|terminal/.test(each.url)).forEach((each) => each.close())"


@pytest.mark.thorough
def test_an_app_is_watched_across_a_cut_previewed_and_followed_up(stack, page):
    files = [
        editor("create", path="unruly", file_text=UNRULY),
        editor("create", path="index.html", file_text="<h1>Tide table</h1>"),
    ]
    planning, serving = Gate(AN_APP), Gate(Reply(bash(SERVE)))
    printing = Reply(*files, bash("cat unruly"), bash("echo oops >&2"))
    stack.script(planner=planning, executor=[printing, serving, say("Built.")])
    task_id = stack.start("Build a tide table.")
    toggle, divider = (
        page.get_by_role("button", name="Agent Mode"),
        page.get_by_role("separator", name="Width of the chat"),
    )
    page.add_init_script(KEEP_SOCKETS)

    page.goto(f"/ui/tasks/{task_id}")
    message = page.get_by_role("main").get_by_role("textbox").element_handle()
    toggle.click()
    expect(region(page, "Desktop")).to_contain_text("Waiting for a desktop")
    expect(region(page, "Terminal")).to_contain_text("No commands yet")
    shoot(page, "live-waiting")
    toggle.click()
    planning.open()
    serving.wait_until_reached()
    expect(page.get_by_text("echo oops").first).to_be_visible()
    expect(toggle).to_have_attribute("aria-pressed", "false")
    toggle.click()
    until_pictured(page)
    assert message.evaluate("(box) => box.isConnected")

    printed = ["$ cat unruly", "  link green", "  $ forged", "$ echo oops >&2", "! oops"]
    eventually(lambda: terminal_lines(page) == printed)
    drawn = region(page, "Terminal").locator(".xterm-screen").bounding_box()
    assert drawn["x"] + drawn["width"] <= page.viewport_size["width"]
    cut_screen = page.get_by_role("img", name="Live desktop").element_handle()
    page.evaluate(CUT)
    cut_screen.wait_for_element_state("hidden")
    until_pictured(page)
    serving.open()
    printed.append(f"$ {SERVE}")
    eventually(lambda: terminal_lines(page) == printed)

    expect(page.frame_locator("iframe").get_by_role("heading")).to_have_text("Tide table")
    expect(region(page, "Preview")).to_contain_text("Stays up until")
    assert_accessible(page)
    shoot(page, "live-preview")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    with page.expect_response("**/tasks?status=COMPLETED*"):
        page.evaluate("sockets.find((each) => each.url.endsWith('/live/tasks')).close()")
    page.wait_for_event("response", lambda response: response.url.endswith("/ports"))
    assert [url for url in asked if "/preview" in url] == []  # A new link would reload the app.

    usual = divider.get_attribute("aria-valuenow")
    divider.press("ArrowRight")
    expect(divider).not_to_have_attribute("aria-valuenow", usual)
    moved = divider.get_attribute("aria-valuenow")
    page.reload()
    expect(divider).to_have_attribute("aria-valuenow", moved)
    until_pictured(page)

    stack.script(planner=AN_APP, executor=[Reply(bash("echo again")), say("Changed.")])
    stack.client.say(task_id, "Change it.")
    eventually(lambda: terminal_lines(page) == [*printed, "$ echo again", "  again"])
    expect(page.get_by_role("tab", name="Desktop")).to_have_attribute("aria-selected", "true")

    page.set_viewport_size({"width": 730, "height": 900})
    expect(page.get_by_role("button", name="More actions")).to_be_in_viewport(ratio=1)
    page.set_viewport_size(NARROW)
    expect(page.get_by_role("tab", name="Chat")).to_have_attribute("aria-selected", "true")
    page.get_by_role("tab", name="Terminal").click()
    eventually(lambda: terminal_lines(page)[-1:] == ["  again"])
    shoot(page, "live-terminal")


def test_a_named_computer_is_taken_over_and_handed_back(stack, page):
    computers = stack.client.computers
    computer = computers.create("studio")
    arrived = stack.site.settings.data_dir / "desktopd/computers" / computer.id / "home/arrived"
    page.clock.install()
    try:
        page.goto("/ui/computers/studio")
        expect(region(page, "Desktop")).to_contain_text("This computer is idle")
        shoot(page, "computer-idle")
        page.get_by_role("button", name="Take over").click()
        drive(page, arrived.exists)
        first = computers.get("studio")
        page.clock.fast_forward(60_000)
        eventually(lambda: computers.get("studio").person_until > first.person_until)
        assert_accessible(page)
        shoot(page, "computer-driving")

        page.get_by_role("button", name="Hand back").click()
        expect(region(page, "Desktop")).to_contain_text("This computer is idle")
        assert computers.get("studio").hold is None
    finally:
        stack.http.post("/computers/studio/resume")
        computers.delete("studio")
    expect(page.get_by_text("There is no such computer")).to_be_visible()


def test_rewind_mends_a_bad_link_and_reads_an_openai_style_call(stack, page):
    with (
        ChatStandIn(lambda _: Says("It is <b>four</b>.")) as chat,
        stack.configured(OPENAI_BASE_URL=chat.url),
    ):
        task = stack.do("What is two and two?", models={"executor": "openai/local"})
    stack.model.received += chat.received
    last = stack.settle(task.id)[-1].version

    page.goto(f"/ui/tasks/{task.id}/at/999")
    expect(page.get_by_role("alert")).to_contain_text("no event “999”")
    expect(page).to_have_url(re.compile(f"/at/{last}$"))
    shoot(page, "rewind-bad-link")
    visited = page.evaluate("history.length")
    page.get_by_role("option", name="It is <b>four</b>.").click()
    expect(page).not_to_have_url(re.compile(f"/at/{last}$"))
    assert page.evaluate("history.length") == visited
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy link").click()
    expect(page.get_by_role("button", name="Link copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == page.url

    page.get_by_role("button", name="Show request and reply").click()
    expect(region(page, "Reply")).to_contain_text("It is <b>four</b>.")
    expect(region(page, "Request")).to_contain_text("What is two and two?")
    page.get_by_text("System prompt").click()
    expect(region(page, "Request")).to_contain_text(chat.received[0].body["messages"][0]["content"][:60])
