"""Giving a task, watching it and answering it, in the page."""

import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.local.processes import eventually
from tests.stack.harness import ONE_ANSWER, Gate
from tests.stack.web.browsing import look, shoot
from tests.support.standin import (
    HttpError,
    Reply,
    StalledStream,
    bash,
    computer,
    plan,
    say,
    text,
    tool,
    verdict,
)

MARKUP = "<img src=x onerror=alert(1)>"
COSTS = b"\xef\xbb\xbfitem,amount\r\ntea,3\r\n"
TWO_STEPS = plan(
    "desktop",
    ("Read the attached costs", "The amounts have been listed"),
    ("Write the totals and a chart", "outputs holds the totals and a picture"),
)
WRITE = (
    f"cp inputs/costs.csv outputs/; echo hi > 'outputs/{MARKUP} #1.txt'\n"
    "printf 'P1 1 1 0' > outputs/broken.png"
)
REPORT = """The costs come to **3 euros**.

| Item | Amount |
|---|--:|
| Tea | 3 |

- The source is `costs.csv`
- Nothing was sent to anyone"""

_OFFER = """([type, name, size]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["x".repeat(size)], name));
    const given = { bubbles: true, cancelable: true, clipboardData: transfer, dataTransfer: transfer };
    document.activeElement.dispatchEvent(new (type === "paste" ? ClipboardEvent : DragEvent)(type, given));
}"""


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def choose(page, action):
    button(page, "More actions").click()
    page.get_by_role("menuitem", name=action).click()


def downloaded(page, link):
    with page.expect_download() as download:
        link.click()
    return download.value


def send(page, words):
    page.get_by_role("textbox", name="Message").fill(words)
    page.keyboard.press("Enter")


def test_a_task_from_its_files_to_its_report(stack, page):
    checking = Gate(verdict("success", "The file lists one item, tea, at 3."))
    stack.script(
        planner=TWO_STEPS,
        executor=[
            Reply(
                text("I will start with the attached file."),
                bash(f"cat inputs/costs.csv; echo '{MARKUP}'; false"),
                computer("left_click", coordinate=[320, 200]),
                computer("screenshot"),
                thinking="The file is small, so printing it is the quickest way to see its columns.",
            ),
            say("There is one item."),
            Reply(
                bash("rm -r inputs # \u202egnp.\u200b\x1b[2K"), tool("request_approval", reason="Tidy up.")
            ),
            Reply(bash(WRITE)),
            say(REPORT),
        ],
        reflector=[checking, checking, verdict("success", "Both files are in outputs.")],
    )
    page.goto("/ui/")
    task_box, feed = page.get_by_role("textbox", name="Task"), page.get_by_role("region", name="Conversation")
    expect(task_box).to_be_focused()
    shoot(page, "new-task-empty")

    task_box.fill("Total the costs.")
    page.keyboard.press("Shift+Enter")
    page.keyboard.type("Chart them.")
    with page.expect_file_chooser() as chooser:
        button(page, "Attach files").click()
    chooser.value.set_files({"name": "costs.csv", "mimeType": "text/csv", "buffer": COSTS})
    for offer in (["paste", "notes.txt", 1], ["drop", "notes.txt", 2], ["drop", "film.mp4", 49_000_000]):
        page.evaluate(_OFFER, offer)
    expect(page.get_by_role("alert")).to_contain_text("“film.mp4” was not attached: it is 49 MB")
    page.get_by_role("combobox", name="Priority").select_option("HIGH")
    button(page, "Budget").click()
    page.get_by_role("spinbutton", name="Turns").fill("2.5")
    button(page, "Budget: 2.5 turns").click()
    task_box.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("turns must be a whole number above 0")
    button(page, "Budget: 2.5 turns").click()
    page.get_by_role("spinbutton", name="Turns").fill("4")
    button(page, "Checks").click()
    page.get_by_role("checkbox", name="approve the plan").check()
    page.get_by_role("checkbox", name="review the result").check()
    page.get_by_role("textbox", name="Verify command").fill("test -s outputs/costs.csv")
    look(page, "new-task-filled")

    # The first answer is lost on its way back, and the page is reloaded.
    page.route("**/api/v1/tasks", lambda route: (route.fetch(), route.abort()), times=1)
    task_box.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.reload()
    expect(page.get_by_role("list", name="Attached files").get_by_role("listitem")).to_have_count(3)
    task_box.press("Enter")
    expect(page.get_by_role("article", name="Approve this plan?")).to_contain_text("Read the attached costs")
    [task] = stack.client.tasks()
    assert (task.description, task.priority) == ("Total the costs.\nChart them.", "HIGH")
    sizes = {file["name"]: file["blob"]["size"] for file in stack.data(task.id, "task_created")[0]["files"]}
    assert sizes == {"costs.csv": len(COSTS), "notes.txt": 1, "notes (2).txt": 2}
    assert downloaded(page, feed.get_by_role("link", name="notes (2)")).suggested_filename == "notes (2).txt"
    expect(button(page, "Approve")).to_be_enabled()
    look(page, "approve-plan")
    button(page, "Approve").click()

    expect(feed).to_contain_text("Checking step 1…")
    expect(feed).not_to_contain_text('"intent"')
    feed.get_by_role("button", name="$ cat inputs/costs.csv").click()
    expect(feed).to_contain_text(f"tea,3 {MARKUP}")
    expect(feed).to_contain_text("Exit 1")
    expect(feed).to_contain_text("Thought: The file is small")
    look(page, "working")
    button(feed, "Enlarge the screenshot").first.click()
    expect(page.get_by_role("dialog").get_by_role("img", name="at 320, 200")).to_be_visible()
    shoot(page, "screenshot")
    page.keyboard.press("Escape")
    checking.wait_until_reached()
    button(page, "Pause").click()
    button(page.get_by_role("article", name="The task is paused"), "Take over").click()
    driving = page.get_by_role("article", name="You have control")
    expect(driving).to_be_visible()
    shoot(page, "taken-over")
    checking.open()
    button(driving, "Hand back").click()

    actions = page.get_by_role("article", name="Approve these actions?")
    expect(actions).to_contain_text("rm -r inputs # <U+202E>gnp.<U+200B><U+001B>[2K")
    expect(actions.get_by_role("listitem").first).to_contain_text("Needs approval")
    look(page, "approve-actions")
    button(actions, "Reject…").click()
    page.get_by_role("textbox", name="Note").fill("Keep my files.")
    shoot(page, "reject")
    button(actions, "Reject").click()

    budget = page.get_by_role("article", name="The budget is spent")
    expect(budget).to_contain_text("Turns: it has used 4 of 4")
    assert "Keep my files." in stack.asked("executor")[3].last_text
    button(page, "Agent Mode").click()
    page.get_by_role("button", name="Cost: ").click()
    expect(page.get_by_role("row", name="Checking")).to_contain_text("$")
    look(page, "budget")
    page.keyboard.press("Escape")
    budget.get_by_role("spinbutton").fill("20")
    button(budget, "Raise and resume").click()

    expect(page.get_by_role("article", name="Approve this result?")).to_contain_text("3 files")
    expect(feed).to_contain_text("Your verify command passed")
    shoot(page, "approve-result")
    button(page, "Approve").click()
    report = page.get_by_role("article", name="Report")
    expect(report.get_by_role("cell", name="Tea")).to_be_visible()
    expect(feed.get_by_text("The costs come to")).to_have_count(1)
    assert downloaded(page, report.get_by_role("link", name="costs.csv")).path().read_bytes() == COSTS
    assert downloaded(page, report.get_by_role("link", name=MARKUP)).path().read_bytes() == b"hi\n"
    with zipfile.ZipFile(downloaded(page, report.get_by_role("link", name="Download all")).path()) as archive:
        assert len(archive.namelist()) == 3
    page.get_by_role("button", name=re.compile("^Plan .* 2 of 2")).click()
    expect(page.get_by_role("list", name="Plan")).to_contain_text("Checked: Both files are in outputs.")
    expect(page.locator("img[src=x]")).to_have_count(0)
    look(page, "report")


@pytest.mark.thorough
def test_a_conversation_outlasts_the_gateway_and_is_followed_up_run_again_and_deleted(stack, page):
    answer = Gate(say("The first answer."))
    asking = Reply(tool("ask_user_to_take_over", reason="Which year do you mean?"))
    refusal = HttpError(401, "authentication_error", "invalid x-api-key")
    stack.script(executor=[asking, answer, refusal, say("The second answer."), asking])
    task_id = stack.start("When is the leap day?")
    page.goto(f"/ui/tasks/{task_id}")
    box, feed = page.get_by_role("textbox", name="Message"), page.get_by_role("region", name="Conversation")
    expect(page.get_by_role("article", name="The agent needs your help")).to_contain_text("Which year")
    expect(box).to_have_attribute("placeholder", "Answer the agent")
    look(page, "help")
    send(page, "The next one.")
    answer.wait_until_reached()
    expect(box).to_be_empty()

    box.fill("And the one aft")
    stack.kill("api")
    answer.open()
    expect(page.get_by_role("article", name="Report")).to_contain_text("The first answer.")
    for once in ("The next one.", "The first answer.", "Step 1 passed its check"):
        expect(feed.get_by_text(once)).to_have_count(1)
    page.reload()
    expect(box).to_have_value("And the one aft")

    page.route("**/messages", lambda route: (route.fetch(), route.abort()), times=1)
    send(page, "And the one after?")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    box.press("Enter")
    expect(box).to_be_empty()
    assert [said["text"] for said in stack.data(task_id, "message_sent")][1:] == ["And the one after?"]
    fault = page.get_by_role("article", name="The model cannot be used")
    expect(fault.get_by_role("link", name="Set up the model")).to_have_attribute("href", "/ui/setup")
    shoot(page, "model-fault")
    button(fault, "Resume").click()
    expect(page.get_by_role("article", name="Report", exact=True)).to_contain_text("The second answer.")
    expect(page.get_by_role("article", name="Earlier report")).to_contain_text("The first answer.")
    shoot(page, "follow-up")

    choose(page, "Run again")
    expect(page.get_by_role("article", name="The agent needs your help")).to_be_visible()
    again = page.url.rpartition("/")[2]
    assert again != task_id
    choose(page, "Cancel task")
    button(page.get_by_role("dialog"), "Cancel task").click()
    expect(page.get_by_role("article", name="Report")).to_contain_text("Cancelled")
    choose(page, "Delete task")
    look(page, "delete")
    button(page.get_by_role("dialog"), "Delete task").click()
    expect(page.get_by_role("textbox", name="Task")).to_be_visible()
    assert [task.id for task in stack.client.tasks()] == [task_id]
    page.goto(f"/ui/tasks/{again}")
    expect(page.get_by_text("There is no such task")).to_be_visible()


def test_words_stream_in_and_a_double_click_approves_one_request_only(stack, page):
    asking = Reply(tool("request_approval", reason="Pay."))
    stack.script(
        planner=[StalledStream(Reply(*ONE_ANSWER.blocks, thinking="One step will do.")), ONE_ANSWER],
        executor=[StalledStream(say("The bill is **due**. " * 6)), asking, asking, say("Not paid.")],
        reflector=verdict("fail", "The bill is unpaid."),
    )
    task_id = stack.start()
    page.goto(f"/ui/tasks/{task_id}")
    feed = page.get_by_role("region", name="Conversation")

    def watch_and_interrupt(name, streamed):
        expect(feed).to_contain_text(streamed)
        expect(feed).not_to_contain_text("intent")
        shoot(page, name)
        aborted = len(stack.data(task_id, "model_call_aborted"))
        button(page, "Pause").click()
        eventually(lambda: stack.data(task_id, "model_call_aborted")[aborted:])
        button(feed, "Resume").click()

    watch_and_interrupt("thinking", "One step will do.")
    watch_and_interrupt("writing", "The bill is due.")
    with page.expect_request("**/approve") as sent:
        button(page, "Approve").click()
    assert sent.value.post_data_json == {"version": stack.until(task_id, "approval_requested").version}

    expect(feed.get_by_text("Asked for approval: Pay.")).to_have_count(2)
    expect(feed).not_to_contain_text("The bill is")
    expect(button(page, "Approve")).to_be_enabled()
    button(page, "Approve").dispatch_event("click", {"detail": 2})
    button(page, "Reject…").click()
    button(page, "Reject").click()

    expect(page.get_by_role("article", name="Report")).to_contain_text("Failed")
    shoot(page, "failed")
    assert len(stack.data(task_id, "approval_given")) == 1


def test_hostile_and_tangled_markdown_stays_text(stack, page):
    hostile = (
        f"{MARKUP} <script>alert(1)</script>\n\n![a chart]({stack.model.url}/leak.png) ![](/ui/leak.png) "
        "[run](javascript:alert(1)) [data](data:text/html,x) [near](/ui/setup) [mail](mailto:a@example.com)"
        f"\n\n|{'Column|' * 60}\n|{'-|' * 60}\n\n```\n{'wide ' * 1400}\n```\n\n"
    )
    tangles = ("> " * 10_000, "[a](" * 6000, "*a **b " * 4000, "- " * 5000, "w" * 20_000)
    stack.script(executor=say(hostile + "\n\n".join(tangles) + "\n\nThe end."))
    page.goto(f"/ui/tasks/{stack.do(MARKUP).id}")

    report = page.get_by_role("article", name="Report")
    expect(report.get_by_text("The end.")).to_be_visible()
    expect(report).to_contain_text(f"{MARKUP} <script>alert(1)</script>")
    expect(page.get_by_role("main").locator("img, script")).to_have_count(0)
    links = report.get_by_role("link").evaluate_all("all => all.map(link => [link.href, link.rel])")
    assert links == [
        [f"{stack.model.url}/leak.png", "noopener noreferrer"],
        ["mailto:a@example.com", "noopener noreferrer"],
    ]
    feed = page.get_by_role("region", name="Conversation")
    expect(report.get_by_role("columnheader")).to_have_count(60)
    assert feed.evaluate("feed => feed.scrollWidth <= feed.clientWidth")

    feed.press("Home")
    expect(report.get_by_role("heading", name="Completed")).to_be_in_viewport()
    shoot(page, "hostile")
    button(page, "Jump to the latest").click()
    expect(report.get_by_text("The end.")).to_be_in_viewport()
