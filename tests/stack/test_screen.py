"""A task's screen, through the gateway."""

import resource
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from deskhand.runtime.kept import owner_token
from tests.local.processes import eventually
from tests.stack.harness import ONE_DESKTOP_STEP, Gate
from tests.stack.test_previews import BUILD, browser_at
from tests.support.standin import Reply, bash, computer, say
from tests.support.viewer import SHIFT, Viewer, key, line_of_keys, pointer


def screen_of(stack, watched, kind="tasks", **options):
    settings = stack.site.settings
    url = f"ws://{urlsplit(settings.server_url).netloc}/api/v1/{kind}/{watched}/screen"
    usual = {
        "subprotocols": ["binary", f"bearer.{owner_token(settings)}"],
        "proxy": None,
        "close_timeout": 0.1,
    }
    return connect(url, **usual | options)


def until_terminal_shows(viewer):
    eventually(lambda: len(viewer.picture().getcolors(2**24)) > 2)


def closing_of(socket):
    with pytest.raises(ConnectionClosed) as closed:  # noqa: PT012
        while True:
            socket.recv(60)
    return closed.value.rcvd.code, closed.value.rcvd.reason


def test_a_websocket_is_checked_like_any_request(stack):
    task_id = stack.do().id
    token = owner_token(stack.site.settings)

    for options, status in [
        ({"subprotocols": None}, 401),
        ({"subprotocols": ["bearer.wrong"]}, 401),
        ({"origin": "http://127.0.0.1:1"}, 403),
    ]:
        with pytest.raises(InvalidStatus, match=str(status)), screen_of(stack, task_id, **options):
            pass
    headers = {"Authorization": f"Bearer {token}"}
    with screen_of(stack, task_id, subprotocols=None, additional_headers=headers) as socket:
        assert closing_of(socket) == (1000, "The task has ended.")


def test_an_early_viewer_waits_sees_the_screen_and_can_come_back(stack):
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    for pid in (*stack.pids("api"), stack.site.child("serve desktopd").pid):
        resource.prlimit(pid, resource.RLIMIT_NOFILE, (most, most))
    planning, crash = Gate(ONE_DESKTOP_STEP), Gate(Reply(bash("kill -9 $PPID")))
    closing = Gate(say("Done."))
    stack.script(planner=planning, executor=[crash, Reply(computer("screenshot")), closing])
    task_id = stack.start()

    with screen_of(stack, task_id) as socket:
        assert socket.recv(60) == '{"state":"waiting"}'
        planning.open()
        viewer = Viewer(socket)
        assert viewer.size == [1280, 800]
        until_terminal_shows(viewer)
        with screen_of(stack, task_id) as second:
            Viewer(second).picture()
        viewer.picture()
        crash.open()
        assert closing_of(socket)[0] == 1012
    with screen_of(stack, task_id) as socket:
        closing.wait_until_reached()
        Viewer(socket).picture()
    closing.open()
    assert stack.wait(task_id).status == "COMPLETED"


def test_a_viewers_keys_count_only_while_the_person_drives_and_are_let_go_after(stack):
    first = Gate(Reply(computer("wait", duration=0)))
    typing = Reply(computer("type", text="touch agent\n"))
    stack.script(planner=ONE_DESKTOP_STEP, executor=[first, typing, last := Gate(say("Done."))])
    task_id = stack.start()
    first.wait_until_reached()
    home = stack.home_file(task_id, "")

    with screen_of(stack, task_id) as socket:
        viewer = Viewer(socket)
        socket.send(line_of_keys("touch early"))
        viewer.picture()
        stack.client.take_over(task_id)
        first.open()
        eventually(lambda: socket.send(line_of_keys("touch driven")) or (home / "driven").exists())
        socket.send(key(SHIFT, 1) + pointer(1200, 700, buttons=1))
        viewer.picture()

        stack.client.resume(task_id)
        last.wait_until_reached()
        eventually((home / "agent").exists)
        socket.send(line_of_keys("touch late"))
        viewer.picture()

    assert not {"early", "late"} & {path.name for path in home.iterdir()}
    last.open()


def test_a_person_drives_a_named_computer_with_no_task(stack):
    stack.http.post("/computers", json={"name": "watched"}).raise_for_status()

    with screen_of(stack, "watched", "computers") as socket:
        assert socket.recv(60) == '{"state":"waiting"}'
        assert stack.http.get("/computers/watched/ports").status_code == 409
        stack.http.post("/computers/watched/takeover", timeout=60).raise_for_status()
        until_terminal_shows(Viewer(socket))
        socket.send(line_of_keys("python3 -m http.server 8123"))

        eventually(lambda: stack.http.get("/computers/watched/ports").json()["items"] == [{"port": 8123}])
        with browser_at(stack.http.post("/computers/watched/ports/8123/preview").json()["url"]) as browser:
            assert "outputs/" in browser.get("/").text
        stack.http.post("/computers/watched/resume", timeout=60).raise_for_status()
        assert closing_of(socket)[0] == 1012
    stack.http.delete("/computers/watched").raise_for_status()


def test_stalled_viewers_of_every_kind_do_not_hold_the_task_up(stack):
    flood = Reply(bash("seq 1000000"), computer("type", text="seq 99999\n"), computer("screenshot"))
    work = Gate(flood)
    stack.script(planner=ONE_DESKTOP_STEP, executor=[BUILD, work, say("Done.")])
    task_id = stack.start()
    stack.home_file(task_id, "seen").touch()
    work.wait_until_reached()
    eventually(lambda: stack.http.get(f"/tasks/{task_id}/ports").json()["items"])
    link = stack.http.post(f"/tasks/{task_id}/ports/5173/preview").json()["url"]

    with (
        screen_of(stack, task_id, max_queue=1) as socket,
        stack.http.stream("GET", f"/tasks/{task_id}/terminal"),
        browser_at(link) as browser,
        browser.stream("GET", "/endless"),
    ):
        viewer = Viewer(socket)
        for _ in range(50):  # 4 MB each, and never read.
            viewer.ask_for_picture()
        work.open()

        assert stack.wait(task_id).status == "COMPLETED"
    assert {result["outcome"] for result in stack.results(task_id)} == {"ok"}
