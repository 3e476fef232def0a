"""Anyone can play the model, with nothing but the folder that a request is written to."""

import json
from types import SimpleNamespace

from PIL import Image

from tests.local.processes import eventually

PLAN = {"intent": "desktop", "steps": [{"goal": "Count", "check": "It is counted"}]}


def waiting(stack):
    return sorted((stack.site.settings.data_dir / "relay/waiting").glob("*"))


def asked(stack, role):
    """The folder of the one request that waits, once it is this role's and has no reply."""

    def unanswered():
        return [
            link for link in waiting(stack) if link.name.endswith(role) and not (link / "reply.txt").exists()
        ]

    eventually(unanswered, 120)
    (link,) = waiting(stack)
    # The stack holds each test to this: what replay rebuilds is what was handed out.
    stack.model.received.append(SimpleNamespace(raw=(link / "request.json").read_bytes()))
    return link.resolve()


def test_a_task_is_played_by_hand_through_slips_a_pause_and_a_crash(stack):
    task_id = stack.start("Count to one.", model="relay/me")

    planning = asked(stack, "planner")
    assert "Count to one." in (planning / "new.md").read_text()
    (planning / "reply.txt").write_text(json.dumps(PLAN)[:30])
    eventually((planning / "problem.txt").exists)
    assert "not the JSON" in (planning / "problem.txt").read_text()
    (planning / "reply.txt").write_text(json.dumps(PLAN), "utf-16")

    withdrawn = asked(stack, "executor")
    stack.client.pause(task_id)
    eventually(lambda: not waiting(stack))
    stack.client.resume(task_id)

    first = asked(stack, "executor")
    assert first != withdrawn
    assert "`left_click_drag`" in (first / "request.md").read_text()
    assert Image.open(first / "picture-01.png").size == (1280, 800)
    stack.kill("executor")
    (first / "reply.txt").write_text(
        'Counting.\nCALL bash {"command": "echo 1 >>n; wc -l n"}\nCALL screenshot'
    )

    second = asked(stack, "executor")
    new = (second / "new.md").read_text()
    assert ("> 1 n" in new, "picture-02.png" in new, "Count to one." in new) == (True, True, False)
    assert "CALL bash" in (second / "conversation.md").read_text()
    (second / "reply.txt").write_text("I counted.")

    (asked(stack, "reflector") / "reply.txt").write_text('{"verdict": "success", "reason": "It is."}')

    task = stack.wait(task_id)
    assert (task.status, task.report, len(stack.results(task_id))) == ("COMPLETED", "I counted.", 2)
    assert (task.usage.usd, task.usage.input_tokens > 5000, waiting(stack)) == (0, True, [])
