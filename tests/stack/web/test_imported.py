import pytest
from playwright.sync_api import expect

from tests.stack.importing import imported
from tests.stack.web.browsing import look


def test_an_imported_task_reads_whole(stack, page, database_server):
    with imported(stack, database_server, "COMPLETED") as (_, task_id):
        page.goto(f"/ui/tasks/{task_id}")

    expect(page.get_by_role("article", name="Report")).to_contain_text("The total is 412.50.")
    rows = page.locator("[data-kind]")
    expect(rows).to_contain_text(
        [
            "Add up the <b>invoices</b>.",
            "Thought: The portal comes first.",
            "keeps sealed",
            "I will open the portal.",
            "Double-click at 10, 20",
            "Summarised",
            "You, in control: Right-click at 5, 6",
            "Summarised",
            "Leave out drafts.",
            "A picture",
            "Read list.csv",
            "Read gone.csvFailed",
            "list.csv (4 B)",
            "Set the status to completed",
            "Imported from Bytebot",
            "Completed",
        ]
    )
    look(page, "imported")
    for label, inside in (("Read gone.csv", "No such file."), ("Summarised", "The person has signed in.")):
        page.get_by_role("button", name=label).last.click()
        expect(page.get_by_text(inside)).to_be_visible()
    shots = page.get_by_role("button", name="Enlarge the screenshot").locator("img")
    expect(shots).to_have_count(3)
    for shot in shots.all():
        shot.scroll_into_view_if_needed()
        expect(shot).to_have_js_property("naturalWidth", 640)
    for name, content in (("März.csv", b"400\n12.50\n"), ("list.csv", b"a,b\n")):
        with page.expect_download() as saving:
            page.get_by_role("link", name=name).click()
        assert saving.value.path().read_bytes() == content

    page.goto(f"/ui/tasks/{task_id}/at/3")

    expect(page.get_by_role("img", name="The desktop")).to_have_js_property("naturalWidth", 640)
    look(page, "imported-rewound")


@pytest.mark.thorough
def test_an_unfinished_one_is_resumed_from_the_page(stack, page, database_server):
    with imported(stack, database_server, "RUNNING") as (_, task_id):
        page.goto(f"/ui/tasks/{task_id}")

    expect(page.locator("[data-kind=action]").last).to_contain_text("Type “pay now”Outcome unknown")
    expect(page.get_by_text("It came from Bytebot unfinished.")).to_be_visible()
    look(page, "imported-paused")
    page.get_by_role("button", name="Resume").last.click()

    expect(page.get_by_role("article", name="Report")).to_contain_text("Done.")
