"""A whole task on a machine's own screen."""

import pytest

from tests.desktopd.own_screen import own_screen
from tests.stack.harness import ONE_DESKTOP_STEP, running_stack
from tests.support.standin import Reply, bash, computer, say


@pytest.mark.thorough
def test_a_task_works_an_attached_screen_and_gets_no_shell(tmp_path, monkeypatch):
    variables = {"DESKHAND_ATTACH": "screen", "DESKHAND_DESKTOPS": "0"}
    with own_screen(monkeypatch) as screen, running_stack(tmp_path, **variables) as stack:
        calls = Reply(computer("left_click", coordinate=[30, 40]), bash(f"touch {tmp_path}/ran"))
        stack.script(planner=ONE_DESKTOP_STEP, executor=[calls, say("Clicked.")])
        assert stack.site.run("computers", "create", "front-desk", "--attached").returncode == 0

        done = stack.site.run("run", "--computer", "front-desk", "Click it.")

        assert (done.returncode, done.stdout) == (0, "Clicked.\n")
        assert screen.buttons() == [(1, 30, 40)]
        assert not (tmp_path / "ran").exists()
        offered = [tool.get("name") for tool in stack.asked("executor")[0].body["tools"]]
        assert offered == [None, "ask_user_to_take_over", "request_approval"]
        stack.finish_test()
