"""A person takes over, types a password and hands back."""

import re

from tests.local.processes import eventually
from tests.stack.harness import ONE_DESKTOP_STEP
from tests.stack.test_screen import screen_of, until_terminal_shows
from tests.support.standin import Reply, bash, computer, say
from tests.support.viewer import Viewer, line_of_keys, pointer

PASSWORD = "Tr0ub4dor&zq"
LONG_ACTION = "touch begun; sleep 1000; touch finished"


def test_the_model_learns_what_the_person_did_and_never_what_they_typed(stack):
    stack.script(
        planner=ONE_DESKTOP_STEP,
        executor=[Reply(bash(LONG_ACTION), computer("type", text="touch agent\n")), say("Done.")],
    )
    task_id = stack.start()
    home = stack.home_file(task_id, "")
    eventually((home / "begun").exists)

    stack.client.take_over(task_id)
    stack.until(task_id, "computer_fenced")
    with screen_of(stack, task_id) as socket:
        until_terminal_shows(viewer := Viewer(socket))
        socket.send(pointer(300, 200, buttons=1) + pointer(300, 200))
        socket.send(line_of_keys("head -1 >entered"))
        eventually((home / "entered").exists)
        socket.send(line_of_keys(PASSWORD))
        eventually(lambda: (home / "entered").read_text() == f"{PASSWORD}\n")
        viewer.picture()
    assert not {"finished", "agent"} & {path.name for path in home.iterdir()}
    stack.client.resume(task_id)

    assert stack.wait(task_id).status == "COMPLETED"
    before, after = stack.asked("executor")
    told = rf"click \(300, 200\).*\[16 .*Return.*\[{len(PASSWORD)} .*Return"
    assert re.search(told, after.last_text, re.DOTALL), after.last_text
    assert after.images[-1] not in before.images
    logs = list((stack.site.settings.data_dir / "logs").iterdir())
    kept = [
        stack.http.get(f"/tasks/{task_id}/events").content,
        *(request.raw for request in stack.model.received),
        *(path.read_bytes() for path in logs),
    ]
    assert logs
    assert not any(PASSWORD.partition("&")[0].encode() in each for each in kept)
