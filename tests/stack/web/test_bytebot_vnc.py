"""Where Bytebot's address for noVNC leads."""

import pytest
from playwright.sync_api import expect

from tests.local.processes import eventually
from tests.stack.test_bytebot_desktop import daemon
from tests.stack.web.driving import drive, region, until_pictured

__all__ = ["daemon"]


@pytest.mark.thorough
def test_a_person_watches_a_scripts_desktop_borrows_it_and_leaves_its_windows_open(daemon, page):
    daemon.do("type_text", text="cd Desktop; left=open\n")

    page.goto(daemon.http.get("/vnc").headers["location"])
    expect(region(page, "Desktop")).to_contain_text("A program has it")
    until_pictured(page)
    page.get_by_role("button", name="Take over").click()
    drive(page, lambda: daemon.ask("read_file", path="arrived").json()["success"])
    page.get_by_role("button", name="Hand back").click()
    expect(region(page, "Desktop")).to_contain_text("A program has it")

    daemon.do("type_text", text="\necho $left >told\n")
    eventually(lambda: daemon.read("told") == b"open\n")
