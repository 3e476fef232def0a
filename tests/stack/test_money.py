"""The daily cap, a shared rate limit and a cap on calls at once, as a user meets them."""

import json
from datetime import datetime, timedelta

import pytest

from tests.local.processes import eventually
from tests.stack.harness import ONE_ANSWER, Gate
from tests.support.standin import HttpError, say


@pytest.fixture
def dotenv(stack):
    path = stack.site.folder / ".env"
    before = path.read_bytes() if path.exists() else b""
    yield lambda line: path.write_bytes(before + f"\n{line}\n".encode())
    path.write_bytes(before)


def test_at_the_daily_cap_a_task_waits_and_goes_on_when_it_is_raised(stack, dotenv):
    before = stack.client.usage().days[0].usage
    paid = stack.do()
    stack.client.delete(paid.id)
    assert stack.client.usage().days[0].usage == before + paid.usage
    dotenv(f"DESKHAND_DAILY_USD={paid.usage.usd:.8f}")

    held, usage = stack.do(), stack.client.usage()

    assert (held.status, held.usage.model_calls, usage.left_usd) == ("NEEDS_HELP", 0, 0)
    assert "DESKHAND_DAILY_USD" in held.reason
    assert usage.day_ends_at.isoformat() in held.reason
    shown = stack.site.run("usage").stdout
    assert "It is reached, so tasks wait" in shown
    assert all(part.role in shown and part.model in shown for part in usage.days[0].spending)
    assert json.loads(stack.site.run("usage", "--json").stdout) == stack.http.get("/usage").json()
    assert stack.http.get("/usage", params={"days": 0}).is_client_error
    dotenv("DESKHAND_DAILY_USD=1000")
    stack.client.resume(held.id)
    assert stack.wait(held.id).status == "COMPLETED"


def test_a_rate_limit_that_one_task_met_makes_another_wait_without_a_call_or_a_slot(stack):
    stack.script(
        planner=[HttpError(429, "rate_limit_error", "Slow down", headers={"retry-after": "600"}), ONE_ANSWER]
    )
    met = stack.until(stack.start(), "model_call_failed")
    other = stack.start()

    deferred = stack.until(other, "model_call_deferred")

    assert datetime.fromisoformat(deferred.data["until"]) > met.at + timedelta(seconds=500)
    assert "rate limit" in stack.client.task(other).reason
    assert (len(stack.model.received), stack.sql("SELECT id FROM tasks WHERE has_slot")) == (1, [])


def test_a_models_cap_on_calls_holds_across_processes_and_the_wait_is_not_timed(stack, dotenv, tmp_path):
    models = tmp_path / "models.toml"
    dotenv(f"DESKHAND_MODEL=claude-sonnet-5-6\nDESKHAND_MODELS_FILE={models}")
    models.write_text('[models."claude-sonnet-5-6"]\ncalls_at_once = 1\n')
    gate = Gate(say("Done."))
    stack.script(executor=[gate, say("Done.")])
    first = stack.start()
    gate.wait_until_reached()  # The executor's process has the place, and the planner's will want it.
    models.write_text(f"{models.read_text()}timeout_s = 2\n")
    second = stack.start()
    eventually(lambda: len(stack.sql("SELECT FROM places")) == 2)
    [(past_timeout,)] = stack.sql("SELECT max(expires_at) + interval '2.5 s' FROM places")
    eventually(lambda: len(stack.sql("SELECT FROM places WHERE expires_at > %s", past_timeout)) == 2)
    assert len(stack.asked("planner")) == 1

    gate.open()

    assert [stack.wait(each).status for each in (first, second)] == ["COMPLETED", "COMPLETED"]
    assert stack.data(second, "model_call_failed") == []
