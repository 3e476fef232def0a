"""Bytebot's desktop daemon, as its scripts, MCP clients and viewers use it."""

import base64
import json
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager

import httpx2
import pytest
from mcp import Client
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from websockets.sync.client import connect

from deskhand.runtime.kept import owner_token
from tests.desktopd.seat import picture
from tests.local.processes import eventually
from tests.stack.harness import FAR_OFF, ONE_DESKTOP_STEP
from tests.support.standin import Reply, bash, say
from tests.support.viewer import Viewer, key, line_of_keys, pointer

ACTIONS = (
    "move_mouse trace_mouse click_mouse press_mouse drag_mouse scroll type_keys press_keys type_text "
    "paste_text wait screenshot cursor_position application write_file read_file"
)
_IN_LINE = "SELECT FROM tasks WHERE id = %s AND lacks_computer AND queue_rank IS NOT NULL"
# It writes down what reaches it, and the file's arrival says that it is ready.
WITNESS = """<!doctype html><textarea autofocus style="position:fixed;inset:0"></textarea><script>
const seen = [], note = (event, what) => seen.push(`${event.type} ${what}`);
for (const type of ["mousedown", "mouseup", "dblclick"])
  addEventListener(type, e => note(e, `${e.button} ${e.screenX},${e.screenY}${e.shiftKey ? " shift" : ""}`));
onwheel = e => note(e, Math.sign(e.deltaY));
oncontextmenu = e => e.preventDefault();
onkeydown = e => e.key == "F9" ? save("seen", [...seen, e.target.value].join("\\n")) : note(e, e.key);
const save = (download, text) =>
  Object.assign(document.createElement("a"), {download, href: URL.createObjectURL(new Blob([text]))}).click();
save("ready", "yes");
</script>"""


class Daemon:
    def __init__(self, stack, token=None):
        self.stack, self.token = stack, token or owner_token(stack.site.settings)
        self.address = f"127.0.0.1:{stack.site.env['DESKHAND_BYTEBOT_DESKTOP_PORT']}"
        self.headers = {"Authorization": f"Bearer {self.token}"}
        self.http = httpx2.Client(base_url=f"http://{self.address}", headers=self.headers, timeout=110)

    def ask(self, action, **fields):
        return self.http.post("/computer-use", json={"action": action} | fields)

    def do(self, action, **fields):
        reply = self.ask(action, **fields)
        assert (reply.status_code, reply.json()["success"]) == (201, True), reply.text
        return reply.json()

    def write(self, path, data):
        return self.do("write_file", path=path, data=base64.b64encode(data).decode())

    def read(self, path):
        return base64.b64decode(self.ask("read_file", path=path).json().get("data", ""))

    def pointer(self):
        return tuple(self.do("cursor_position")["data"].values())

    def socket(self, path):
        options = {"additional_headers": self.headers, "proxy": None, "close_timeout": 0.1}
        return connect(f"ws://{self.address}{path}", **options)

    @contextmanager
    def events(self):
        with self.socket("/socket.io/?EIO=4&transport=websocket") as socket:
            socket.recv(60)
            socket.send("40")
            assert socket.recv(60).startswith("40")
            yield (json.loads(each[2:]) for each in iter(lambda: socket.recv(60), None) if each[:2] == "42")

    @asynccontextmanager
    async def mcp(self, transport):
        url = f"http://{self.address}/mcp"
        async with httpx2.AsyncClient(headers=self.headers, timeout=110) as http:
            is_older = transport == "sse"
            way = sse_client(url, self.headers) if is_older else streamable_http_client(url, http_client=http)
            async with Client(way, mode="legacy" if transport != "newest" else "auto") as client:
                yield client

    @property
    def computer(self):
        return self.stack.http.get("/computers/bytebot").json()

    def leave_alone(self):
        """As if the last call were long ago."""
        self.hold_for("-1 hour")

    def hold_for(self, interval):
        change = "UPDATE computers SET person_until = now() + %s::interval WHERE id = %s"
        self.stack.sql(change, interval, self.computer["id"])


@pytest.fixture(scope="module")
def daemon(shared_stack):
    daemon = Daemon(shared_stack)
    with daemon.http:
        yield daemon
    shared_stack.http.post("/computers/bytebot/resume")
    shared_stack.http.delete("/computers/bytebot")


def test_calls_that_race_make_one_computer_and_the_contracts_checks_pass_on_both_ports(daemon):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda x: daemon.do("move_mouse", coordinates={"x": x, "y": 1}), range(4)))
    assert [each.name for each in daemon.stack.client.computers.list()].count("bytebot") == 1

    for url, y in ((daemon.stack.site.settings.server_url, 200), (f"http://{daemon.address}", 959)):

        def ask(url=url, **body):
            reply = daemon.http.post(f"{url}/computer-use", json=body)
            return reply.status_code, reply.json()

        assert ask(action="move_mouse", coordinates={"x": 100, "y": y}) == (201, {"success": True})
        at = {"x": 100, "y": y}
        assert ask(action="cursor_position") == (201, {"success": True, "data": at} | at)
        status, shot = ask(action="screenshot")
        assert (status, shot["data"]["image"]) == (201, shot["image"])
        assert base64.b64decode(shot["image"]).startswith(b"\x89PNG")
        assert picture(base64.b64decode(shot["image"])).size == (1280, 960)
        assert ask(action="write_file", path="a.txt", data="aGk=")[1]["success"]
        file = {"success": True, "data": "aGk=", "name": "a.txt", "size": 2, "mediaType": "text/plain"}
        assert ask(action="read_file", path="/home/user/Desktop/a.txt") == (201, file)
        status, absent = ask(action="read_file", path="absent")
        assert (status, absent["success"]) == (201, False)
        assert "No such file" in absent["message"]
        refusal = {"statusCode": 400, "message": "Unknown action: fly", "error": "Bad Request"}
        assert ask(action="fly") == (400, refusal | {"success": False})
        assert httpx2.post(f"{url}/computer-use", json={"action": "screenshot"}).status_code == 401


def test_a_script_types_and_moves_files_and_nothing_that_it_types_is_kept(daemon):
    daemon.do("application", application="terminal")
    daemon.do("type_text", text="cd Desktop; echo xyzzy")
    daemon.do("paste_text", text=" naïve 日本 ")
    daemon.do("type_keys", keys=["Shift", "a"], delay=0)
    daemon.do("type_text", text=" >typed")
    daemon.do("press_keys", key="enter")
    eventually(lambda: daemon.read("typed") == "xyzzy naïve 日本 A\n".encode())

    data, name = random.Random(1).randbytes(1_200_000), "new folder/$(true); 'x'.PDF"
    daemon.write(name, data)
    assert daemon.read(name) == data
    assert daemon.do("read_file", path=name)["mediaType"] == "application/pdf"
    assert daemon.ask("write_file", path="/usr/x", data="").json()["success"] is False

    assert daemon.stack.sql("SELECT FROM events WHERE data::text LIKE '%xyzzy%'") == []
    folder = daemon.stack.site.settings.data_dir
    kept = [*folder.glob("desktopd/computers/*/journal/*"), *folder.rglob("*.log")]
    assert kept
    assert [path for path in kept if b"xyzzy" in path.read_bytes()] == []


@pytest.mark.parametrize("transport", ["sse", "http", "newest"])
async def test_the_official_mcp_client_has_sixteen_tools_on_either_transport(daemon, transport):
    async with daemon.mcp(transport) as client:

        async def call(action, **arguments):
            result = await client.call_tool(f"computer_{action}", arguments)
            return result.is_error, *result.content

        tools = (await client.list_tools()).tools
        await call("move_mouse", coordinates={"x": len(transport), "y": 900})
        _, position = await call("cursor_position")
        _, shot = await call("screenshot")
        await call("write_file", path="b.txt", data="aGk=")
        _, file = await call("read_file", path="b.txt")
        failures = [await call("read_file", path="absent"), await call("type_keys", keys=["Nope"])]

    assert sorted(tool.name for tool in tools) == sorted(f"computer_{name}" for name in ACTIONS.split())
    assert json.loads(position.text) == {"x": len(transport), "y": 900}
    assert picture(base64.b64decode(shot.data)).size == (1280, 960)
    assert (file.resource.blob, file.resource.mime_type) == ("aGk=", "text/plain")
    assert [(is_error, told.text[:5]) for is_error, told in failures] == [(True, "Error")] * 2


def test_a_viewer_drives_only_while_input_is_tracked_and_listeners_hear_what_it_did(daemon):
    daemon.do("move_mouse", coordinate=[7, 7])
    with daemon.socket("/websockify") as socket, daemon.events() as events:
        viewer = Viewer(socket)
        socket.send(pointer(300, 300))
        assert viewer.picture().size == (1280, 960)
        assert daemon.pointer() == (7, 7)

        started = daemon.http.post("/input-tracking/start")
        assert (started.status_code, started.json()) == (201, {"status": "started"})
        socket.send(pointer(400, 900, 1) + pointer(400, 900) + line_of_keys("true"))
        click = {"action": "click_mouse", "coordinates": {"x": 400, "y": 900}, "button": "left"}
        typed = [{"action": "type_text", "text": "true"}, {"action": "type_keys", "keys": ["Enter"]}]
        for action in [click | {"clickCount": 1}, *typed]:
            assert [next(events), next(events)] == [["action", action], ["input_action", action]]

        def click_comes_with_a_picture():
            socket.send(pointer(400, 900, 1) + pointer(400, 900))
            heard, _ = next(events), next(events)
            daemon.do("screenshot")  # It takes as long as the tracker's own.
            return heard[0] == "screenshotAndAction" and picture(base64.b64decode(heard[1]["image"])).size

        eventually(click_comes_with_a_picture)

        assert daemon.http.post("/input-tracking/stop").json() == {"status": "stopped"}
        socket.send(pointer(300, 300) + key(ord("x"), 1))
        viewer.picture()
        assert daemon.pointer() == (400, 900)

    led = httpx2.get(f"http://{daemon.address}/vnc")
    page = f"{daemon.stack.site.settings.server_url}/ui/computers/bytebot"
    assert (led.status_code, led.headers["location"]) == (302, page)


@pytest.mark.thorough
def test_the_desktop_outlasts_silence_and_gives_way_to_a_task_that_names_it(daemon, stack):
    other = stack.client.computers.create("forgotten")
    daemon.write("kept", b"still here")
    daemon.do("move_mouse", coordinate=[33, 944])
    stack.start(computer="bytebot", run_at=FAR_OFF)  # It is not in line yet.
    stack.http.post(f"/computers/{other.id}/takeover").raise_for_status()
    daemon.leave_alone()
    stack.sql("UPDATE computers SET person_until = now() WHERE name = 'forgotten'")
    eventually(lambda: stack.http.delete(f"/computers/{other.id}").is_success)  # So the scheduler has looked.
    assert daemon.computer["client"] == "desktop-api"
    assert daemon.pointer() == (33, 944)

    stack.script(planner=ONE_DESKTOP_STEP, executor=[Reply(bash("cat Desktop/kept")), say("Done.")])
    task_id = stack.start(computer="bytebot")
    eventually(lambda: stack.sql(_IN_LINE, task_id))
    daemon.hold_for("1 minute")
    held_until = stack.sql("SELECT person_until FROM computers WHERE name = 'bytebot'")
    assert daemon.pointer() == (33, 944)
    assert stack.sql("SELECT person_until FROM computers WHERE name = 'bytebot'") == held_until
    daemon.leave_alone()
    task = stack.wait(task_id)
    assert stack.results(task.id)[0]["text"] == "still here"
    stack.settle(task.id)

    lost = daemon.ask("type_text", text="meant for a window that has closed")
    assert (lost.status_code, lost.json()["success"]) == (500, False)
    assert "Failed to execute computer action: Not run: the desktop restarted" in lost.json()["message"]
    daemon.do("move_mouse", coordinate=[1279, 959])


def test_a_viewer_only_looks_tokens_share_the_hold_and_a_person_can_borrow_it(daemon, stack):
    daemon.do("move_mouse", coordinate=[9, 9])
    made = [
        stack.http.post("/tokens", json={"name": f"daemon-{role}", "roles": {"default": role}}).json()
        for role in ("viewer", "operator")
    ]
    viewer, operator = (Daemon(stack, each["token"]) for each in made)
    with viewer.http, operator.http:
        operator.do("move_mouse", coordinate=[10, 10])
        assert viewer.pointer() == (10, 10)
        assert viewer.ask("click_mouse").status_code == 403
        assert viewer.ask("read_file", path="a.txt").status_code == 403
        assert viewer.http.post("/input-tracking/start").status_code == 403
    for each in made:
        stack.http.delete(f"/tokens/{each['id']}")

    stack.http.post("/computers/bytebot/takeover").raise_for_status()
    refused = daemon.ask("click_mouse")
    assert (refused.status_code, "A person has the computer" in refused.json()["message"]) == (409, True)
    with daemon.socket("/websockify") as socket:
        Viewer(socket).socket.send(pointer(11, 11))
        eventually(lambda: daemon.pointer() == (11, 11))
    stack.http.post("/computers/bytebot/resume").raise_for_status()
    assert daemon.computer["client"] == "desktop-api"
    assert daemon.pointer() == (11, 11)
    daemon.do("move_mouse", coordinate=[12, 12])

    stack.http.post("/computers/bytebot/resume").raise_for_status()
    assert daemon.computer["state"] == "idle"
    daemon.do("screenshot")
    daemon.do("click_mouse")


@pytest.mark.thorough
def test_a_secret_in_a_file_that_is_read_is_masked(daemon, stack):
    stack.http.put("/secrets/IN_A_FILE", json={"value": "a-long-password"}).raise_for_status()
    try:
        daemon.write("login.txt", b"It is a-long-password.")
        assert daemon.read("login.txt") == b"It is [masked:IN_A_FILE]."
    finally:
        stack.http.delete("/secrets/IN_A_FILE")


@pytest.mark.thorough
def test_every_input_reaches_a_page_as_it_was_asked_for(daemon):
    daemon.write("witness.html", WITNESS.encode())
    daemon.do("application", application="directory")
    daemon.do("application", application="desktop")
    daemon.do("application", application="firefox")
    daemon.do("press_keys", key="l", modifiers=["ctrl"])
    daemon.do("type_text", text="file:///home/user/Desktop/witness.html\n")
    eventually(lambda: daemon.read("../outputs/ready.txt"))
    daemon.do("wait", duration=1)

    daemon.do("click_mouse", coordinates={"x": 100, "y": 900}, button="left", clickCount=2)
    daemon.do("click_mouse", coordinate=[200, 900], button="right", holdKeys=["Shift"])
    daemon.do("press_mouse", coordinate=[300, 900], button="right", press="down")
    daemon.do("trace_mouse", path=[{"x": 310, "y": 900}, {"x": 320, "y": 910}])
    daemon.do("press_mouse", button="right", press="up")
    daemon.do("drag_mouse", path=[{"x": 400, "y": 900}, {"x": 500, "y": 800}], button="left")
    daemon.do("scroll", direction="down", scrollCount=1)
    daemon.do("press_keys", keys=["LeftShift"], press="down")
    daemon.do("type_keys", keys=["B"], delay=0)
    daemon.do("press_keys", keys=["LeftShift"], press="up")
    daemon.do("type_keys", keys=["C", "Num1", "NumPad2", "Add", "Quote", "F8", "AudioNext", "Fn"], delay=0)
    daemon.do("type_text", text="?!", delay=5)
    daemon.do("paste_text", text="\n✓")
    daemon.do("type_keys", keys=["F9"])

    eventually(lambda: daemon.read("../outputs/seen.txt"))
    seen = daemon.read("../outputs/seen.txt").decode().splitlines()
    assert [each for each in seen if each not in ("keydown Shift", "keydown NumLock")] == [
        *["mousedown 0 100,900", "mouseup 0 100,900"] * 2,
        "dblclick 0 100,900",
        *("mousedown 2 200,900 shift", "mouseup 2 200,900 shift"),
        *("mousedown 2 300,900", "mouseup 2 320,910"),
        *("mousedown 0 400,900", "mouseup 0 500,800"),
        "wheel 1",
        *(f"keydown {name}" for name in (*"Bc12+'", "F8", "MediaTrackNext", *"?!", "Insert")),
        *("Bc12+'?!", "✓"),
    ]
    missing = daemon.ask("application", application="1password")
    assert (missing.status_code, "no program 1password" in missing.json()["message"]) == (500, True)
