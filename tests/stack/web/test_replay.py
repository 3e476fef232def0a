"""Exporting and forking from the timeline, and the timeline of a file with no gateway behind it."""

import json
import subprocess
import zipfile
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from deskhand.events.exports import EVENTS, MANIFEST
from tests.local.site import DESKHAND
from tests.stack.harness import ONE_DESKTOP_STEP
from tests.stack.test_replay import parts_of
from tests.stack.web.browsing import look, shoot, watched_page
from tests.support.standin import Reply, bash, computer, say

HOSTILE = "<img src=//example.invalid/x onerror=alert(1)> ünï"


@pytest.mark.thorough
def test_a_task_is_forked_and_exported_and_its_file_opens_with_no_gateway(stack, page, browser, tmp_path):
    click = Reply(computer("left_click", coordinate=[300, 200]))
    stack.script(planner=ONE_DESKTOP_STEP, executor=[click, Reply(bash("echo é")), click, say(HOSTILE)])
    task_id = stack.start(HOSTILE)
    closing = next(each.version for each in stack.settle(task_id) if each.data.get("text") == HOSTILE)
    request = stack.asked("executor")[3].raw
    page.goto(f"/ui/tasks/{task_id}/at/{closing}")

    page.get_by_role("button", name="Export").click()
    shoot(page, "export")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Fork from here").click()
    expect(page.get_by_role("list", name="What comes along")).to_contain_text("Any computer is a new one.")
    page.get_by_label("New instruction").fill("Say it again.")
    look(page, "fork")
    page.get_by_role("button", name="Start the fork").click()
    origin = page.get_by_role("link", name="Forked from another task")
    expect(origin).to_have_attribute("href", f"/ui/tasks/{task_id}/at/{closing}")
    expect(page.get_by_text("Say it again.")).to_be_visible()
    shoot(page, "forked")

    argv = [*DESKHAND, "replay", file, "--open", "--at", str(closing)]
    env = stack.site.env | {"DESKHAND_DATA_DIR": str(tmp_path / "none")}
    with subprocess.Popen(argv, env=env, stdout=subprocess.PIPE, text=True) as viewer:
        try:
            link = viewer.stdout.readline().strip()
            with watched_page(browser, link) as alone:
                browse_file(alone, link, request, parts_of(file.read_bytes()), tmp_path)
        finally:
            viewer.terminate()
    assert not (tmp_path / "none").exists()


def browse_file(page, link, request, parts, folder):
    asked = []
    page.on("request", lambda each: asked.append(urlsplit(each.url).path))
    page.goto(link)
    moment = page.get_by_role("region", name="This moment")
    expect(moment.get_by_role("heading", name=HOSTILE)).to_be_visible()
    expect(moment.get_by_role("img", name="The desktop")).to_have_js_property("naturalWidth", 1280)
    expect(moment.get_by_role("list", name="Plan")).to_contain_text("Done when: It is done")
    look(page, "export-opened")
    moment.get_by_role("button", name="Show request and reply").click()
    expect(page.get_by_role("region", name="Reply")).to_contain_text(HOSTILE)
    with page.expect_download() as download:
        page.get_by_role("region", name="Request").get_by_role("link", name="Download JSON").click()
    assert download.value.path().read_bytes() == request
    page.keyboard.press("Escape")

    def choose(changed):
        with zipfile.ZipFile(folder / "again.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, data in changed.items():
                archive.writestr(f"a folder/{name}", data)
        page.locator("input[type=file]").set_input_files(folder / "again.zip")

    for changed, cause in [
        ({MANIFEST: b'{"format": 2}'}, "from a newer deskhand"),
        ({EVENTS: bytes(65 * 2**20)}, "more than 64 MiB"),
        ({EVENTS: parts[EVENTS].replace(b'"steps":[', b'"steps":null,"x":[')}, "makes no sense"),
    ]:
        choose(parts | changed)
        expect(page.get_by_role("alert")).to_contain_text(cause)
    choose(parts | {EVENTS: bytes(2**20 + 7)})
    size, lie = (number.to_bytes(4, "little") for number in (2**20 + 7, 1000))
    (folder / "lying.zip").write_bytes((folder / "again.zip").read_bytes().replace(size, lie))
    page.locator("input[type=file]").set_input_files(folder / "lying.zip")
    expect(page.get_by_role("alert")).to_contain_text(f"{EVENTS} is damaged")
    (folder / "cut.zip").write_bytes((folder / "again.zip").read_bytes()[:5000])
    page.locator("input[type=file]").set_input_files(folder / "cut.zip")
    expect(page.get_by_role("alert")).to_contain_text("cut short")
    shoot(page, "export-refused")
    *earlier, last = parts[EVENTS].splitlines()
    moved = json.loads(last) | {"type": "task_moved", "actor": "token:night-shift", "data": {}}
    choose(parts | {EVENTS: b"\n".join([*earlier, json.dumps(moved).encode()])})
    expect(page.get_by_text("night-shift", exact=True)).to_be_visible()  # In the legend.
    expect(moment.get_by_text("Completed", exact=True).first).to_be_visible()
    assert not [path for path in asked if path.startswith(("/api/", "/ui/api/"))]
