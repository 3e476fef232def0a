"""With no key, the first page plays the demo, and its routine can then be scheduled."""

import pytest
from playwright.sync_api import expect

from deskhand.routines import demo
from tests.stack.harness import running_stack
from tests.stack.web.browsing import look


@pytest.fixture
def stack(tmp_path):
    with running_stack(tmp_path, ANTHROPIC_API_KEY="") as stack:
        yield stack


@pytest.mark.thorough
def test_the_demo_plays_from_the_first_page_and_a_schedule_plays_its_routine(page, stack):
    dialog, main = page.get_by_role("dialog"), page.get_by_role("main")

    page.goto("/ui/")
    expect(page.get_by_role("button", name="Play the demo")).to_be_visible()
    look(page, "demo-offered")
    page.get_by_role("button", name="Play the demo").click()
    expect(main).to_contain_text("running")
    look(page, "demo-playing")
    expect(main).to_contain_text("6 done", timeout=120_000)
    expect(main).to_contain_text("The screen after row 7")
    page.wait_for_function("document.querySelector('figure img')?.naturalWidth > 0")
    look(page, "demo-played")

    page.goto("/ui/schedules")
    page.get_by_role("button", name="New schedule").click()
    dialog.get_by_label("Name").fill("Restock")
    dialog.get_by_label("Routine").select_option(label=demo.NAME)
    dialog.get_by_label("Cron line").fill("30 9 29 2 *")
    dialog.get_by_role("button", name="Create").click()
    expect(dialog.get_by_role("alert")).to_contain_text("quantity")
    expect(dialog.get_by_label("Values")).to_have_attribute("aria-invalid", "true")
    look(page, "schedule-routine-refused")
    dialog.get_by_label("Values").fill("code=099\nproduct=Trowel\ncategory=Garden\nquantity=3")
    look(page, "schedule-routine")
    dialog.get_by_role("button", name="Create").click()
    page.get_by_role("button", name="Run now").click()
    expect(main).to_contain_text(demo.NAME)
    look(page, "schedule-routine-listed")
    main.get_by_role("link", name="Completed").click(timeout=90_000)

    expect(main).to_contain_text("shelf: G-101")
    assert stack.model.received == []
