"""From `deskhand up` with no key to a finished task, by the printed link and the page's set-up."""

import re
import stat

import pytest

from deskhand.client import Status
from tests.local.processes import eventually
from tests.models.test_trial import a_model
from tests.stack.harness import FAR_OFF, running_stack
from tests.support.chat_standin import ChatStandIn
from tests.support.page_client import SAME_ORIGIN, ask, new_cookie


@pytest.fixture(scope="module")
def keyless(tmp_path_factory):
    with running_stack(
        tmp_path_factory.mktemp("keyless"), ANTHROPIC_API_KEY="", DESKHAND_DESKTOPS="0"
    ) as stack:
        stack.script()
        yield stack


def setup(stack, path="", **body):
    url = f"{stack.site.settings.server_url}/ui/api/setup{path}"
    return stack.http.post(url, json=body, timeout=120) if body else stack.http.get(url)


@pytest.mark.thorough
def test_a_key_is_saved_only_once_it_works_and_is_never_shown(keyless):
    stack, dotenv, key = keyless, keyless.site.folder / ".env", keyless.model.key
    before = setup(stack).json()
    assert (before["ready"], before["can_save"], "No model key" in before["problem"]) == (False, True, True)

    wrong = setup(stack, anthropic_key="sk-wrong-key", save=True)
    assert setup(stack, anthropic_key=f"{key}\nDESKHAND_HOST=0.0.0.0", save=True).status_code == 400
    assert (wrong.json()["ok"], setup(stack, anthropic_key=key).json()["ok"]) == (False, True)
    assert not dotenv.exists()
    right = setup(stack, anthropic_key=f" {key}\n", save=True)

    assert (dotenv.read_text(), stat.S_IMODE(dotenv.stat().st_mode)) == (f"ANTHROPIC_API_KEY={key}\n", 0o600)
    assert (setup(stack).json()["ready"], stack.do().status) == (True, Status.COMPLETED)
    logs = "".join(path.read_text() for path in (stack.site.settings.data_dir / "logs").iterdir())
    assert not re.search(f"{key}|sk-wrong-key", logs + wrong.text + right.text + setup(stack).text)


def test_a_new_server_is_never_sent_the_stored_key(keyless):
    stack = keyless
    stored = {"OPENAI_API_KEY": "sk-stored", "DESKHAND_PLANNER_MODEL": "claude-opus-5-6"}
    with ChatStandIn(a_model()) as chat, stack.configured(**stored):
        chat.models = ["small", "large"]
        assert setup(stack, "/models", base_url=chat.url.removesuffix("/v1")).json() == {
            "models": ["large", "small"]
        }

        assert setup(stack, base_url=chat.url, model="small", save=True).json()["ok"]

        assert set(setup(stack).json()["models"].values()) == {"openai/small"}
        assert setup(stack, base_url=chat.url, model="large").json()["ok"]  # Now with what was saved.
        assert {request.headers["Authorization"] for request in chat.received} == {"Bearer none"}
    assert "Nothing answers" in setup(stack, "/models", base_url=chat.url).json()["detail"]


def test_the_page_does_not_save_what_the_environment_outranks(stack):
    shown = setup(stack).json()

    assert (shown["can_save"], "ANTHROPIC_API_KEY" in shown["why_not"]) == (False, True)
    assert setup(stack, anthropic_key="another", save=True).status_code == 409


def test_a_printed_link_works_once_and_its_cookie_lasts_until_the_token_changes(keyless):
    stack = keyless

    def redeem(printed):
        code = re.search(r"/ui/sign-in#code=(\w+)", printed)[1]
        return ask(stack, "POST", "/ui/api/session", json={"code": code}).status_code

    def session_after_a_restart():
        old = stack.site.child("serve api").pid
        stack.kill("api")
        eventually(lambda: (new := stack.site.child("serve api")) and new.pid != old and stack.site.ready)
        return ask(stack, "GET", "/ui/api/session", headers=cookie).status_code

    task_id, cookie = stack.start(run_at=FAR_OFF), new_cookie(stack) | SAME_ORIGIN
    greeting, opened = stack.site.transcript.read_text(), stack.site.run("open", task_id).stdout
    assert opened.endswith(f"&task={task_id}\n")
    assert redeem(greeting) == 204

    assert (session_after_a_restart(), redeem(greeting), redeem(opened)) == (204, 401, 204)
    (stack.site.settings.data_dir / "token").write_text("another-token")
    assert session_after_a_restart() == 401
