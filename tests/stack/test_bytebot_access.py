"""Who may use Bytebot's routes."""

import httpx2
import pytest

from deskhand.cli.local.ports import free_port
from tests.stack.bytebot_client import LATER, Bytebot, refusal
from tests.stack.harness import running_stack
from tests.stack.teams import unique
from tests.stack.walled import two_workspaces
from tests.support.socket_io import SocketIo

ROUTES = [
    *(("GET", path) for path in ("", "/messages", "/messages/raw", "/messages/processed")),
    *(("POST", path) for path in ("/messages", "/takeover", "/resume", "/cancel")),
    ("PATCH", ""),
    ("DELETE", ""),
]


def tokenless(url, address):
    return httpx2.Client(base_url=url, transport=httpx2.HTTPTransport(local_address=address))


@pytest.fixture
def bytebot(stack):
    with Bytebot(stack) as client:
        yield client


def test_without_the_token_there_is_only_the_greeting(bytebot):
    task_id = bytebot.create(scheduledFor=LATER)
    every = [(method, f"/tasks/{task_id}{rest}") for method, rest in ROUTES]
    every += [("POST", "/tasks"), *(("GET", path) for path in ("/tasks", "/api/tasks", "/tasks/models"))]

    with tokenless(bytebot.url, "127.0.0.1") as stranger, SocketIo(bytebot.url) as socket:
        assert {refusal(stranger.request(*each))[0] for each in every} == {401}
        assert stranger.get("/").text == "Hello World!"
        assert stranger.get("/", headers={"Accept": "application/json,text/html"}).text == "Hello World!"
        assert stranger.get("/", headers={"Accept": "text/html,*/*"}).headers["location"] == "/ui/"
        assert "Send the token" in socket.until("connect_error")


@pytest.mark.thorough
def test_switched_off_nothing_is_served_whatever_else_is_set(tmp_path):
    port = free_port()
    left = {"DESKHAND_BYTEBOT_DESKTOP_PORT": str(port), "DESKHAND_BYTEBOT_OPEN_TO": "loopback"}
    with running_stack(tmp_path, DESKHAND_DESKTOPS="0", **left) as stack, Bytebot(stack) as bytebot:
        paths = ("/tasks", "/api/tasks", "/computer-use", "/socket.io/?EIO=4&transport=polling")
        assert {bytebot.post(path).status_code for path in paths} == {404}
        assert httpx2.get(f"{bytebot.url}/tasks").status_code == 401
        with pytest.raises(httpx2.ConnectError):
            httpx2.get(f"http://127.0.0.1:{port}/vnc")


def test_an_opened_address_needs_no_token_for_these_routes_alone(stack, bytebot):
    foreign = [
        {"Origin": "http://elsewhere.test"},
        {"Origin": "null"},
        {"Host": "rebound.test"},
        {"Sec-Fetch-Site": "cross-site"},
        {"X-Forwarded-For": "127.0.0.77"},
        {"Authorization": "Bearer wrong"},
    ]
    with (
        two_workspaces(stack) as (other, _),
        tokenless(bytebot.url, "127.0.0.77") as listed,
        tokenless(bytebot.url, "127.0.0.1") as proxied,
    ):
        hidden = bytebot.create(scheduledFor=LATER, workspace=other.id)
        made = listed.post("/tasks", json={"description": "x", "scheduledFor": LATER}).json()["id"]

        assert stack.client.task(made).asked_by == "tokenless"
        assert listed.get("/tasks", headers={"Host": "bytebot-agent:9991"}).json()["total"] == 1
        assert listed.get(f"/tasks/{hidden}").status_code == 404
        assert [listed.get(path).status_code for path in ("/api/v1/tasks", "/ui/api/setup")] == [401, 401]
        statuses = [refusal(listed.get("/tasks", headers=each))[0] for each in foreign]
        assert statuses == [403, 403, 403, 401, 401, 401]
        assert proxied.get("/tasks", headers={"X-Forwarded-For": "127.0.0.77"}).status_code == 401
        assert listed.get("/socket.io/?EIO=4&transport=polling", headers=foreign[0]).status_code == 403

        poll = "/socket.io/?EIO=4&transport=polling"
        poll += "&sid=" + listed.get(poll).text.split('"')[3]
        listed.post(poll, content="40")
        assert listed.get(poll).text.startswith('40{"sid"')
        listed.post(poll, content="1")
    assert "Any program at 127.0.0.77" in stack.site.transcript.read_text()
    assert "bytebot_routes_need_no_token" in (stack.site.settings.data_dir / "logs/api.log").read_text()


def test_a_named_token_has_its_own_roles_here_and_loses_its_socket_with_them(stack, bytebot):
    with two_workspaces(stack) as (here, there):
        issued = stack.client.tokens.create(unique("viewer"), {here.id: "viewer"})
        headers = {"Authorization": f"Bearer {issued.token}"}
        with (
            Bytebot(stack, issued.token) as viewer,
            SocketIo(bytebot.url, extraHeaders=headers, path="/api/proxy/tasks") as by_header,
            viewer.socket() as by_auth,
        ):
            assert by_header.until("connect")
            assert by_auth.until("connect")
            hidden = bytebot.create(scheduledFor=LATER, workspace=there.id)
            by_auth.emit("join_task", hidden)
            bytebot.post(f"/tasks/{hidden}/messages", json={"message": "private"})
            shown = bytebot.create(scheduledFor=LATER, workspace=here.id)

            def answers(task_id):
                replies = [viewer.request(method, f"/tasks/{task_id}{rest}") for method, rest in ROUTES]
                return [reply.status_code if reply.text != "[]" else [] for reply in replies]

            assert answers(shown) == [200] * 4 + [403] * 6
            assert answers(hidden) == [404, [], [], []] + [404] * 6
            assert viewer.ids() == [shown]
            assert refusal(viewer.post("/tasks", json={"description": "x"}))[0] == 403
            assert by_auth.until("task_created")["id"] == by_header.until("task_created")["id"] == shown

            stack.client.tokens.revoke(issued.id)

            for socket in (by_auth, by_header):
                socket.until("disconnect")
                socket.until("connect_error")
                assert hidden not in str(socket.heard)
