"""A new installation, from the printed link to a model that works."""

import json

import pytest
from playwright.sync_api import expect

from tests.models.test_trial import a_model
from tests.stack.harness import running_stack
from tests.stack.web.browsing import assert_accessible, shoot, sign_in_code
from tests.support.chat_standin import ChatStandIn
from tests.support.standin.responses import Response


class LocalServer(ChatStandIn):
    def _serve(self, exchange, raw):
        if exchange.path != "/v1/models":
            return super()._serve(exchange, raw)
        return exchange.send(Response([json.dumps({"data": [{"id": "small"}, {"id": "seeing"}]}).encode()]))


@pytest.fixture
def stack(tmp_path):
    with running_stack(tmp_path, ANTHROPIC_API_KEY="", DESKHAND_DESKTOPS="0") as stack:
        stack.script()
        yield stack


def test_the_link_signs_in_once_and_the_page_gets_a_model(signed_out_page, stack):
    page, dotenv = signed_out_page, stack.site.folder / ".env"
    link = f"/ui/sign-in#code={sign_in_code(stack)}"
    findings = page.get_by_role("list", name="Findings")

    page.goto(link)
    expect(page.get_by_role("heading", name="Connect a model")).to_be_visible()
    expect(page).to_have_url("/ui/")
    expect(page.get_by_role("main")).to_contain_text("No model key is set")
    shoot(page, "first-run")

    page.get_by_role("link", name="History").click()
    expect(page.get_by_text("No tasks yet")).to_be_visible()
    shoot(page, "history-empty")
    page.get_by_role("link", name="Start a task").click()

    page.get_by_label("API key").fill("sk-ant-wrong")
    page.get_by_role("button", name="Save").click()
    expect(findings.get_by_role("img", name="Failed").first).to_be_visible()
    assert not dotenv.exists()
    assert_accessible(page)
    shoot(page, "first-run-wrong-key")

    page.get_by_label("API key").fill(f" {stack.model.key} ")
    expect(findings).to_be_hidden()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", name="New task")).to_be_visible()
    task = stack.do()
    assert task.status == "COMPLETED"

    page.goto(f"{link}&task={task.id}")  # Spent, but this browser is signed in.
    expect(page).to_have_url(f"/ui/tasks/{task.id}")

    page.get_by_role("button", name="Settings").click()
    page.get_by_role("menuitem", name="Models").click()
    expect(page.get_by_role("definition").first).to_contain_text("claude")
    shoot(page, "models")
    with LocalServer(a_model()) as server:
        page.get_by_role("radio", name="Local server").check()
        page.get_by_label("Address").fill(server.url)
        page.get_by_role("button", name="List models").click()
        page.get_by_role("combobox", name="Model").select_option("small")
        page.get_by_role("button", name="Test").click()
        expect(findings).to_contain_text("calls tools")
        assert "small" not in dotenv.read_text()
        assert_accessible(page)
        shoot(page, "models-tested")
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("definition")).to_have_text(["openai/small"] * 4)
    shoot(page, "models-saved")

    page.get_by_role("button", name="Settings").click()
    page.get_by_role("menuitem", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    page.goto(link)
    expect(page.get_by_role("alert")).to_contain_text("has been used")
    expect(page).to_have_url("/ui/sign-in")
    shoot(page, "sign-in-used")
