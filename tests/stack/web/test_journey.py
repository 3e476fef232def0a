"""One task from start to end, as a person goes through it in the browser."""

import re

from playwright.sync_api import expect

from tests.local.processes import eventually
from tests.stack.harness import Gate
from tests.stack.web.browsing import look, shoot
from tests.stack.web.driving import region, terminal_lines, until_pictured
from tests.support.standin import Reply, bash, computer, plan, say, text, tool

TYPED, PASTED, SENT = "Tr0ub4dor&zq", "año 東京 Привет 🙂\nsecond line\n", "naïve “quotes” €5\n"
FILING = "cp entered outputs/code.txt"


def test_create_watch_take_over_hand_back_approve_download_and_rewind(stack, page):
    working = Gate(Reply(tool("ask_user_to_take_over", reason="Please enter the access code.")))
    stack.script(
        planner=plan("desktop", ("File the access code", "It is in code.txt")),
        executor=[
            Reply(text("Looking around."), bash("echo ready"), computer("left_click", coordinate=[300, 200])),
            working,
            Reply(bash(FILING), tool("request_approval", reason="This files the code.")),
            say("The code is filed."),
        ],
    )
    desktop = region(page, "Desktop")

    page.goto("/ui/")
    page.get_by_role("main").get_by_role("textbox").fill("File my access code.")
    page.keyboard.press("Enter")
    page.wait_for_url("**/ui/tasks/*")
    task_id = page.url.rpartition("/")[2]
    home = stack.home_file(task_id, "")

    expect(page.get_by_role("button", name="Agent Mode")).to_have_attribute("aria-pressed", "true")
    until_pictured(page)
    expect(desktop).to_contain_text("The agent is driving")
    eventually(lambda: terminal_lines(page) == ["$ echo ready", "  ready"])
    working.wait_until_reached()
    box = page.get_by_role("img", name="Live desktop").bounding_box()
    page.mouse.click(box["x"] + 100, box["y"] + 100)
    expect(desktop.locator(":focus")).to_have_count(0)
    shoot(page, "live-watching")
    working.open()

    expect(page.get_by_text("Please enter the access code.").last).to_be_visible()
    desktop.get_by_role("button", name="Take over").click()
    screen = page.get_by_role("application", name="Live desktop")
    expect(screen).to_be_focused()
    page.keyboard.type("head -4 >entered\n")  # The very first keys count.
    screen.click(position={"x": 100, "y": 100})
    page.keyboard.type(f"{TYPED}\n")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("(text) => navigator.clipboard.writeText(text)", PASTED)
    page.keyboard.press("Control+v")
    page.keyboard.press("Shift+Escape")
    page.keyboard.press("c")  # No shortcut while a person drives.
    expect(desktop.get_by_role("button", name="Hand back")).to_be_focused()
    desktop.get_by_role("button", name="Paste text").click()
    page.get_by_role("textbox", name="Text to paste").fill("x" * 250_001)
    page.get_by_role("button", name="Paste", exact=True).click()
    expect(page.get_by_role("dialog")).to_contain_text("over 250 kB")
    page.get_by_role("textbox", name="Text to paste").fill(SENT)
    shoot(page, "live-paste")
    page.get_by_role("button", name="Paste", exact=True).click()
    entered = f"{TYPED}\n{PASTED}{SENT}"
    eventually((home / "entered").read_text)
    assert (home / "entered").read_text() == entered
    expect(screen).to_be_focused()
    look(page, "live-driving")
    desktop.get_by_role("button", name="Full screen").click()
    desktop.get_by_role("button", name="Leave full screen").click()
    desktop.get_by_role("button", name="Hand back").click()

    page.get_by_role("button", name="Approve").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="code.txt").first.click()
    assert download.value.path().read_text() == entered
    expect(desktop).to_contain_text("Last screenshot")
    eventually(lambda: terminal_lines(page) == ["$ echo ready", "  ready", f"$ {FILING}"])
    shoot(page, "live-ended")

    page.get_by_role("link", name="Rewind").first.click()
    moment = region(page, "This moment")
    expect(moment.get_by_text("Completed", exact=True).first).to_be_visible()
    _, click, *_ = (each for each in stack.client.events(task_id) if each.type == "action_finished")
    page.get_by_role("slider", name="Timeline").press("Home")
    for _ in range(click.version - 1):
        page.keyboard.press("ArrowRight")
    expect(page).to_have_url(re.compile(f"/at/{click.version}$"))
    page.reload()
    expect(moment.get_by_role("img", name="Pointer at 300, 200")).to_be_visible()
    before = re.compile(click.data["result"]["before"]["sha256"])
    expect(moment.get_by_role("img", name="The desktop")).to_have_attribute("src", before)
    expect(moment.get_by_role("list", name="Plan").get_by_role("img", name="Working")).to_be_visible()
    look(page, "rewind")
    moment.get_by_role("button", name="Show request and reply").click()
    expect(region(page, "Reply")).to_contain_text("Calls left_click")
    expect(region(page, "Request").get_by_role("img")).to_have_js_property("naturalWidth", 1280)
    with page.expect_download() as download:
        region(page, "Request").get_by_role("link", name="Download JSON").click()
    assert download.value.path().read_bytes() == stack.asked("executor")[0].raw
    look(page, "rewind-call")
