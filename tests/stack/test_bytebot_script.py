"""One script for Bytebot from top to bottom. It tidies nothing up, so its tasks come to fill the machine."""

import base64
from datetime import UTC, datetime, timedelta

import pytest

from tests.desktopd.seat import picture
from tests.local.processes import eventually
from tests.stack.bytebot_client import MODEL, Bytebot, refusal
from tests.stack.harness import ONE_DESKTOP_STEP, Gate
from tests.stack.test_bytebot_desktop import Daemon
from tests.support.socket_io import SocketIo
from tests.support.standin import say
from tests.support.viewer import Viewer, line_of_keys

pytestmark = pytest.mark.thorough


@pytest.fixture
def bytebot(stack):
    """Its tasks keep running, each on a desktop."""
    gate = Gate(say("Done."))
    stack.script(planner=ONE_DESKTOP_STEP, executor=gate)
    with Bytebot(stack) as client:
        yield client
    gate.open()


@pytest.fixture
def daemon(stack):
    daemon = Daemon(stack)
    with daemon.http:
        yield daemon
    stack.http.post("/computers/bytebot/resume")
    stack.http.delete("/computers/bytebot")


def desktops_of_tasks(stack):
    return sum(task.computer is not None for task in stack.client.tasks())


async def test_the_desktop_answers_while_the_scripts_tasks_have_every_other(stack, bytebot, daemon):
    first = bytebot.post("/tasks", json={"description": "x", "model": MODEL}).json()
    assert [first[name] for name in ("status", "priority", "type")] == ["PENDING", "MEDIUM", "IMMEDIATE"]
    bytebot.post("/tasks", json={"description": "x"}).raise_for_status()
    bytebot.post("/tasks", data={"description": "x"}, files={"files": ("a.txt", b"hi")}).raise_for_status()
    assert bytebot.ids("limit=2&page=2") == [first["id"]]

    task_id = bytebot.create()
    taken, again, resumed, cancelled = (
        bytebot.post(f"/tasks/{task_id}/{verb}") for verb in ("takeover", "takeover", "resume", "cancel")
    )
    assert (taken.json()["control"], refusal(again)[0]) == ("USER", 400)
    assert (resumed.json()["status"], cancelled.json()["status"]) == ("RUNNING", "CANCELLED")
    later = bytebot.create(scheduledFor=(datetime.now(UTC) + timedelta(hours=1)).isoformat())
    eventually(lambda: desktops_of_tasks(stack) == 2)

    daemon.do("move_mouse", coordinates={"x": 100, "y": 200})
    assert daemon.pointer() == (100, 200)
    assert picture(base64.b64decode(daemon.do("screenshot")["image"])).size == (1280, 960)
    daemon.write("a.txt", b"hi")
    assert daemon.read("a.txt") == b"hi"
    async with daemon.mcp("http") as client:
        assert not (await client.call_tool("computer_screenshot", {})).is_error
    assert (bytebot.task(later)["status"], desktops_of_tasks(stack)) == ("PENDING", 2)


def test_the_desktop_takes_no_room_from_tasks(stack, bytebot, daemon):
    daemon.do("move_mouse", coordinates={"x": 100, "y": 200})

    bytebot.create(), bytebot.create()

    eventually(lambda: desktops_of_tasks(stack) == 2)
    assert daemon.pointer() == (100, 200)


def test_npms_client_hears_tracked_input_on_the_desktop_port(daemon):
    with (
        SocketIo(f"http://{daemon.address}", daemon.token) as listener,
        daemon.socket("/websockify") as socket,
    ):
        listener.until("connect")
        Viewer(socket).picture()
        daemon.http.post("/input-tracking/start").raise_for_status()

        socket.send(line_of_keys("true"))

        assert listener.until("action") == {"action": "type_text", "text": "true"}
        assert listener.until("action") == {"action": "type_keys", "keys": ["Enter"]}
        daemon.http.post("/input-tracking/stop").raise_for_status()
