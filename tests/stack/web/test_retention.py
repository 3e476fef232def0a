import pytest
from playwright.sync_api import expect

from tests.stack.harness import ONE_DESKTOP_STEP
from tests.stack.retaining import drop_all_screenshots
from tests.stack.web.browsing import shoot
from tests.support.standin import Reply, computer, say


@pytest.mark.thorough
def test_a_dropped_screenshot_leaves_a_placeholder(stack, page):
    stack.script(planner=ONE_DESKTOP_STEP, executor=[Reply(computer("screenshot")), say("Seen.")])
    stack.settle(task_id := stack.do().id)
    drop_all_screenshots(stack)

    page.goto(f"/ui/tasks/{task_id}")

    expect(page.get_by_text("Its screenshots are no longer kept").first).to_be_visible()
    shoot(page, "dropped-screenshots")
    stack.client.delete(task_id)
