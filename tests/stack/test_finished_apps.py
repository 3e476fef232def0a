"""An app that has been built stays up for a time, and can be gone on with later."""

from pathlib import Path

from tests.local.processes import eventually
from tests.stack.harness import Gate
from tests.stack.test_previews import browser_at, until_printed
from tests.stack.test_screen import closing_of, screen_of, until_terminal_shows
from tests.support import small_app
from tests.support.standin import Reply, bash, editor, plan, say
from tests.support.viewer import Viewer, line_of_keys

AN_APP = plan("app_create", ("Build it", "It is served"))
START = bash("cd ~/outputs/app; ./start >~/log & until grep -qs Serving ~/log; do sleep 0.02; done")
BUILD = Reply(
    editor("create", path="outputs/app/server.py", file_text=Path(small_app.__file__).read_text()),
    bash(
        "cd outputs/app; echo one >index.html; echo 'exec python3 -B server.py 5173' >start; chmod +x start;"
        "git init -q; git add .; git -c user.name=a -c user.email=a@example.com commit -qm First; git gc -q;"
        "mkdir node_modules; touch node_modules/{1..1001}"
    ),
    START,
)


def follow_up(stack, task_id, *calls):
    stack.script(planner=AN_APP, executor=[Reply(*calls), closing := Gate(say("Changed."))])
    stack.http.post(f"/tasks/{task_id}/messages", json={"text": "Change it."}).raise_for_status()
    closing.wait_until_reached()
    closing.open()
    assert stack.wait(task_id).status == "COMPLETED"
    assert {result["outcome"] for result in stack.results(task_id)} == {"ok"}, stack.results(task_id)


def take_every_desktop(stack):
    stack.script(planner=plan("desktop", ("Wait", "Done")), executor=Reply(bash("sleep 1000")))
    others = [stack.start() for _ in range(2)]
    for other in others:
        stack.until(other, "computer_opened")
    for other in others:
        stack.client.cancel(other)
        stack.settle(other)


def test_its_preview_outlasts_the_task_and_follow_ups_go_on_with_its_project(stack):
    stack.script(planner=AN_APP, executor=[BUILD, say("Built.")])
    task_id = stack.do().id
    stack.settle(task_id)
    home, live = stack.home_file(task_id, ""), stack.client.live

    with browser_at(live.preview_url(task_id, 5173)) as browser, screen_of(stack, task_id) as socket:
        assert browser.get("/").text == "one\n"
        until_printed(terminal := live.terminal(task_id), "stderr", "GET /")
        list(terminal)  # It ends, though the desktop stays.
        until_terminal_shows(viewer := Viewer(socket))
        assert stack.http.post(f"/tasks/{task_id}/takeover").status_code == 409
        socket.send(line_of_keys("touch watcher"))
        viewer.picture()

        follow_up(stack, task_id, bash("echo two >index.html"))
        assert (browser.get("/").text, len(stack.data(task_id, "computer_leased"))) == ("two\n", 1)
        assert not (home / "watcher").exists()

        take_every_desktop(stack)
        assert closing_of(socket) == (1000, "The task has ended.")
        eventually(lambda: "send the task a message" in browser.get("/").text)
        assert "node_modules was left out" in stack.data(task_id, "outputs_collected")[-1]["left_out"][0]

        follow_up(stack, task_id, START, bash("git log --format=%s; git status --short; ls"))
        assert (browser.get("/").text, len(stack.data(task_id, "computer_leased"))) == ("two\n", 2)
    listed = stack.results(task_id)[-1]["text"]
    assert listed.splitlines() == ["First", " M index.html", "index.html", "server.py", "start"]
