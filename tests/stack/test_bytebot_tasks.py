"""Bytebot's task routes and Socket.IO events."""

import base64
import os
import re
import signal
from datetime import UTC, datetime, timedelta

import pytest

from tests.stack.bytebot_client import LATER, MODEL, Bytebot, refusal
from tests.stack.harness import ONE_ANSWER, ONE_DESKTOP_STEP, Gate
from tests.stack.importing import imported
from tests.stack.teams import unique
from tests.support.routine_files import GREETING
from tests.support.standin import Reply, bash, computer, say, text, tool, verdict

TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")
HI = {"name": "a.txt", "base64": "data:text/plain;base64,aGk=", "type": "", "size": 2}


@pytest.fixture
def bytebot(stack):
    with Bytebot(stack) as client:
        yield client


@pytest.fixture
def held(stack):
    """Tasks keep running, with no computer, until it is opened."""
    gate = Gate(ONE_ANSWER)
    stack.script(planner=gate)
    yield gate
    gate.open()


def test_a_new_task_has_bytebots_fields_and_its_first_message(bytebot, held):
    reply = bytebot.post("/tasks", json={"description": "x", "model": MODEL, "unknown": 1})

    task = reply.json()
    task_id, created, updated = task.pop("id"), task.pop("createdAt"), task.pop("updatedAt")
    unset = ["scheduledFor", "queuedAt", "executedAt", "completedAt", "error", "result"]
    assert (reply.status_code, bool(TIME.fullmatch(created)), updated) == (201, True, created)
    assert task == dict.fromkeys(unset) | {
        "description": "x",
        "type": "IMMEDIATE",
        "status": "PENDING",
        "priority": "MEDIUM",
        "control": "ASSISTANT",
        "createdBy": "USER",
        "model": MODEL,
    }
    [first] = bytebot.get(f"/tasks/{task_id}/messages").json()
    assert (first["role"], first["content"]) == ("USER", [{"type": "text", "text": "x "}])
    assert bytebot.task(task_id)["messages"] == bytebot.get(f"/api/tasks/{task_id}/messages/raw").json()


def test_a_task_can_come_with_no_model_and_as_any_kind_of_form(bytebot):
    fields = {"description": "Größe", "scheduledFor": LATER, "priority": "high"}
    nested = {"model[name]": "m", "files[0][name]": "a.txt", "files[0][base64]": "aGk"}
    uploads = [("files", ("ä.txt", b"hi", "text/x-own")), ("files", ("b.bin", b"\0\xff"))]

    replies = [
        bytebot.post("/tasks", json=fields | {"files": [HI]}),
        bytebot.post("/tasks", data=fields | nested),
        bytebot.post("/tasks", data=fields | {"model": '{"name": "m"}'}, files=uploads),
    ]

    assert [reply.status_code for reply in replies] == [201] * 3
    tasks = [bytebot.task(reply.json()["id"]) for reply in replies]
    assert {(task["description"], task["priority"]) for task in tasks} == {("Größe", "HIGH")}
    usual = bytebot.get("/tasks/models").json()[0]
    assert [task["model"]["name"] for task in tasks] == [usual["name"], "m", "m"]
    assert [(file["name"], file["type"], file["data"]) for task in tasks for file in task["files"]] == [
        ("a.txt", "application/octet-stream", "aGk="),
        ("a.txt", "application/octet-stream", "aGk="),
        ("ä.txt", "text/x-own", "aGk="),
        ("b.bin", "application/octet-stream", "AP8="),
    ]
    assert tasks[0]["messages"][0]["content"][0]["text"] == "Größe \n\nFile a.txt written to desktop."
    assert bytebot.task(tasks[2]["id"]) == tasks[2]


def test_lists_are_paged_and_filtered_and_a_scheduled_task_waits(bytebot, held):
    in_an_hour = (datetime.now(UTC) + timedelta(hours=1)).isoformat()
    waiting, cancelled = bytebot.create(scheduledFor=in_an_hour), bytebot.create(scheduledFor=LATER)
    bytebot.post(f"/tasks/{cancelled}/cancel")
    assert bytebot.get("/tasks/in-progress").text == "null"
    running = bytebot.create(priority="LOW")
    held.wait_until_reached()  # So the scheduler has passed over the first.

    page = bytebot.get("/tasks?limit=2&page=2").json()

    [oldest] = page.pop("tasks")
    assert (oldest["id"], oldest["status"], oldest["queuedAt"]) == (waiting, "PENDING", None)
    assert page == {"total": 3, "totalPages": 2}
    assert bytebot.get("/tasks?page=9").json() == {"tasks": [], "total": 3, "totalPages": 1}
    assert bytebot.ids("status=IN_PROGRESS") == bytebot.ids("status=RUNNING") == [running]
    assert bytebot.ids("status=RUNNING&statuses=PENDING,CANCELLED") == [cancelled, waiting]
    assert bytebot.get("/tasks/in-progress").json()["id"] == running


def test_a_task_with_no_computer_is_taken_over_resumed_cancelled_and_deleted(bytebot, held):
    task_id = bytebot.create()
    held.wait_until_reached()

    def steer(verb):
        reply = bytebot.post(f"/tasks/{task_id}/{verb}")
        return (reply.json()["status"], reply.json()["control"]) if reply.is_success else refusal(reply)

    assert steer("resume") == (400, f"Task {task_id} is not under user control")
    assert steer("takeover") == ("RUNNING", "USER")
    assert steer("takeover") == (400, f"Task {task_id} is not under agent control")
    assert (bytebot.ids("status=RUNNING"), bytebot.ids("status=PENDING")) == ([task_id], [])
    assert steer("resume") == ("RUNNING", "ASSISTANT")
    assert steer("cancel") == ("CANCELLED", "ASSISTANT")
    assert steer("cancel") == (400, f"Task {task_id} is already completed, failed, or cancelled")
    assert bytebot.delete(f"/tasks/{task_id}").status_code == 204
    assert refusal(bytebot.delete(f"/tasks/{task_id}")) == (404, f"Task with ID {task_id} not found")
    assert bytebot.get(f"/tasks/{task_id}/messages").json() == []


def test_patch_changes_the_priority_and_cancels_but_completes_nothing(stack, bytebot):
    task_id = bytebot.create(scheduledFor=LATER)

    def change(**fields):
        return bytebot.patch(f"/tasks/{task_id}", json=fields)

    assert refusal(change(status="COMPLETED", priority="LOW"))[0] == 400
    assert stack.client.task(task_id).version == 1
    assert change(status="PENDING", priority="URGENT").json()["priority"] == "URGENT"
    assert stack.client.task(task_id).priority == "URGENT"
    assert change(status="CANCELLED").json()["status"] == "CANCELLED"


@pytest.mark.parametrize(
    "transports",
    [["polling"], ["websocket"], pytest.param(["polling", "websocket"], marks=pytest.mark.thorough)],
)
def test_socket_io_tells_of_changes_whichever_route_made_them(stack, bytebot, transports):
    with bytebot.socket(transports=transports) as socket:
        assert socket.until("connect") in transports
        assert len(transports) == 1 or socket.until("upgrade") == "websocket"
        task_id, other = bytebot.create(scheduledFor=LATER), bytebot.create(scheduledFor=LATER)
        bytebot.post(f"/tasks/{task_id}/messages", json={"message": "before"})
        for each in (task_id, other, "nope", 7):
            socket.emit("join_task", each)
        socket.emit("leave_task", other)

        stack.client.say(other, "unheard")
        reply = bytebot.post(f"/tasks/{task_id}/messages", json={"message": "hi"})
        stack.client.cancel(task_id)

        assert (reply.status_code, reply.json()["id"], reply.json()["files"]) == (201, task_id, [])
        updated = socket.until("task_updated")
        assert (updated["id"], updated["status"], "files" in updated) == (task_id, "CANCELLED", False)
        last = bytebot.get(f"/tasks/{task_id}/messages?limit=1&page=3").json()
        bytebot.delete(f"/tasks/{task_id}")
        assert socket.until("task_deleted") == task_id
        assert socket.all("new_message") == last
        assert last[0]["content"] == [{"type": "text", "text": "hi"}]
        assert sorted(task["id"] for task in socket.all("task_created")) == sorted([task_id, other])


def test_a_desktop_task_is_taken_over_asks_for_help_and_answers_in_bytebots_tools(stack, bytebot):
    click = computer("double_click", coordinate=[600, 500])
    gate = Gate(
        Reply(text("Looking."), bash("cat inputs/a.txt Desktop/a.txt"), click, computer("screenshot"))
    )
    asking = Reply(tool("ask_user_to_take_over", reason="Which year?"))
    stack.script(planner=ONE_DESKTOP_STEP, executor=[gate, gate, asking, say("It says hi.")])
    task_id = bytebot.create("Read a.txt on the desktop.", files=[HI])
    gate.wait_until_reached()

    with bytebot.socket() as socket:
        socket.until("connect")
        socket.emit("join_task", task_id)
        taken = bytebot.post(f"/tasks/{task_id}/takeover").json()
        assert (taken["status"], taken["control"]) == ("RUNNING", "USER")
        stack.until(task_id, "computer_fenced")
        assert stack.client.task(task_id).control == "person"
        gate.open()
        bytebot.post(f"/tasks/{task_id}/resume")
        assert bytebot.until(task_id, "NEEDS_HELP")["control"] == "USER"
        answered = bytebot.post(f"/tasks/{task_id}/messages", json={"content": "1999"}).json()
        assert answered["status"] == "NEEDS_HELP"
        assert bytebot.post(f"/tasks/{task_id}/resume").json()["status"] == "RUNNING"
        done = socket.until("task_updated", lambda task: task["status"] == "COMPLETED")

    messages = bytebot.get(f"/tasks/{task_id}/messages?limit=100").json()
    assert socket.all("new_message") == messages[1:]
    controls = [task["control"] for task in socket.all("task_updated")]
    assert controls == ["USER", "ASSISTANT", "USER", "ASSISTANT", "ASSISTANT"]
    assert (done["result"], done["executedAt"] < done["completedAt"]) == ("It says hi.", True)
    blocks = [block for message in messages for block in message["content"]]
    assert [(block["name"], block["input"]) for block in blocks if block["type"] == "tool_use"] == [
        ("bash", {"command": "cat inputs/a.txt Desktop/a.txt"}),
        ("computer_click_mouse", {"coordinates": {"x": 600, "y": 500}, "button": "left", "clickCount": 2}),
        ("computer_screenshot", {}),
        ("ask_user_to_take_over", {"reason": "Which year?"}),
        ("set_task_status", {"status": "needs_help", "description": "Which year?"}),
        ("set_task_status", {"status": "completed", "description": "It says hi."}),
    ]
    printed, _, seen, _ = [block["content"] for block in blocks if block["type"] == "tool_result"]
    assert printed[0]["text"].startswith("hihi")
    assert base64.b64decode(seen[-1]["source"]["data"]).startswith(b"\x89PNG")
    groups = bytebot.get(f"/tasks/{task_id}/messages/processed?limit=100").json()
    assert [group["role"] for group in groups] == ["USER", "ASSISTANT", "USER", "ASSISTANT"]
    assert [each["id"] for group in groups for each in group["messages"]] == [each["id"] for each in messages]
    assert "1999" in stack.asked("executor")[-1].last_text
    assert MODEL["name"].encode() not in b"".join(request.raw for request in stack.model.received)


def test_a_known_model_is_used_and_a_message_starts_no_finished_task_again(stack, bytebot):
    stack.script(reflector=verdict("fail", "It cannot be done."))
    task_id = bytebot.create(model={"provider": "anthropic", "name": "claude-haiku-5-5"})
    failed = bytebot.until(task_id, "FAILED")

    reply = bytebot.post(f"/tasks/{task_id}/messages", json={"message": "Thanks anyway."})

    assert (reply.status_code, reply.json()["status"], failed["completedAt"]) == (201, "FAILED", None)
    assert "It cannot be done." in failed["error"]
    assert stack.asked("executor")[0].body["model"] == "claude-haiku-5-5"


def test_a_wrong_request_is_refused_in_bytebots_shape_and_makes_nothing(bytebot):
    wrong = {
        "description": [{"description": None}, {"description": " "}, {"description": "x" * 100_001}],
        "priority": [{"priority": "SOON"}],
        "type": [{"type": 3}],
        "model": [{"model": 3}, {"model": {"name": "\0"}}],
        "scheduledFor": [{"scheduledFor": "tomorrow"}, {"scheduledFor": "0001-01-01T00:00:00+05:00"}],
        "files": [{"files": [HI | {"name": "../a"}]}, {"files": [HI | {"base64": "a!ä"}]}, {"files": [3]}],
        "computer": [{"computer": "none-such"}],
    }
    for field, bodies in wrong.items():
        for body in bodies:
            status, message = refusal(bytebot.post("/tasks", json={"description": "x"} | body))
            assert (status, field in message) == (400, True), message
    for kind in ("application/json", "application/x-www-form-urlencoded", "multipart/form-data; boundary=b"):
        for body in (b"", b"[]", b"{", b"\xff=\xfe", b"description=%00", b"a=1&a[b]=2", b"--b\r\nbroken"):
            assert refusal(bytebot.post("/tasks", content=body, headers={"Content-Type": kind}))[0] == 400
    for query in ("page=0", "limit=x", "page=99999999999999999999", "status=DONE", "status=%00"):
        assert refusal(bytebot.get(f"/tasks?{query}"))[0] == 400

    assert refusal(bytebot.get("/tasks/nope")) == (404, "Task with ID nope not found")
    assert refusal(bytebot.post("/tasks/%00/cancel"))[0] == 404
    assert refusal(bytebot.get("/tasks/a/b/c")) == (404, "Cannot GET /tasks/a/b/c")
    assert bytebot.ids() == []


def test_a_secret_is_masked_wherever_it_is_sent(stack, bytebot):
    name, value = unique("KEY").replace("-", "_").upper(), unique("a-long-password")
    stack.http.put(f"/secrets/{name}", json={"value": value}).raise_for_status()
    try:
        file = {"name": "a.txt", "base64": base64.b64encode(value.encode()).decode(), "type": value}
        task_id = bytebot.create(value, model={"name": value}, files=[file], scheduledFor=LATER)
        bytebot.post(f"/tasks/{task_id}/messages", json={"message": value})

        task = bytebot.task(task_id)
        assert (len(task["messages"]), value in str(task)) == (2, False)
        assert value.encode() not in base64.b64decode(task["files"][0]["data"])
        assert value not in str(stack.sql("SELECT data FROM events WHERE stream_id = %s", task_id))
    finally:
        stack.http.delete(f"/secrets/{name}")


@pytest.mark.thorough
def test_an_imported_task_reads_as_it_did_in_bytebot(stack, bytebot, database_server):
    with imported(stack, database_server, "COMPLETED") as (source, task_id):
        columns = 'id, role::text, content, "summaryId"'
        messages = source.sql(f'SELECT {columns} FROM "Message" ORDER BY "createdAt"').fetchall()
        files = source.sql('SELECT name, type, data FROM "File"').fetchall()
        [(model, completed)] = source.sql('SELECT model, "completedAt" FROM "Task"').fetchall()

    task, shown = bytebot.task(task_id), bytebot.get(f"/tasks/{task_id}/messages?limit=100").json()

    assert (task["status"], task["model"]) == ("COMPLETED", model)
    assert task["completedAt"] == f"{completed.isoformat(timespec='milliseconds')}Z"
    assert [(file["name"], file["type"], file["data"]) for file in task["files"]] == files
    assert [(each["id"], each["role"], each["content"], each["summaryId"]) for each in shown[1:]] == messages[
        1:
    ]


@pytest.mark.thorough
@pytest.mark.parametrize("status", ["PENDING", "RUNNING"])
def test_an_unfinished_import_has_begun_if_it_had_in_bytebot(stack, bytebot, database_server, status):
    with imported(stack, database_server, status) as (_, task_id):
        task = bytebot.task(task_id)

    assert (task["status"], task["control"]) == (status, "USER")
    assert [name for name in ("PENDING", "RUNNING") if bytebot.ids(f"status={name}")] == [status]


@pytest.mark.thorough
def test_each_result_of_a_played_routine_follows_its_call(stack, bytebot):
    routine = stack.client.routines.save(unique("greet"), file=GREETING)
    task = stack.wait(stack.client.routines.run(routine.id, {"Full name": "Ada"}).id)
    stack.client.routines.delete(routine.id)

    blocks = [block for message in bytebot.task(task.id)["messages"][1:-1] for block in message["content"]]

    assert len(blocks) >= 2
    assert [block["id"] for block in blocks[::2]] == [block["tool_use_id"] for block in blocks[1::2]]


@pytest.mark.thorough
def test_a_gateway_stops_at_once_for_all_its_sockets_and_they_come_back(stack, bytebot):
    with (
        bytebot.socket(transports=["polling"]) as polling,
        bytebot.socket(transports=["websocket"]) as direct,
    ):
        assert (polling.until("connect"), direct.until("connect")) == ("polling", "websocket")

        os.kill(stack.site.child("serve api").pid, signal.SIGTERM)

        assert polling.until("disconnect") == "transport close"  # Not cut off when the time to drain ran out.
        assert (polling.until("connect"), direct.until("connect")) == ("polling", "websocket")
        task_id = bytebot.create(scheduledFor=LATER)
        assert polling.until("task_created")["id"] == direct.until("task_created")["id"] == task_id


@pytest.mark.thorough
def test_a_body_of_50_mb_is_taken_and_a_far_larger_one_is_refused(bytebot):
    data, fields = bytes(range(256)) * 195_000, {"description": "x", "scheduledFor": LATER}

    reply = bytebot.post("/tasks", data=fields, files={"files": ("big.bin", data)})

    assert reply.status_code == 201, reply.text
    assert base64.b64decode(bytebot.task(reply.json()["id"])["files"][0]["data"]) == data
    assert refusal(bytebot.post("/tasks", data=fields, files={"files": ("big.bin", data * 2)}))[0] == 413


@pytest.mark.thorough
def test_a_task_can_ask_for_the_computer_of_the_desktop_routes(stack, bytebot):
    stack.script(planner=ONE_DESKTOP_STEP, executor=[Reply(bash("cat ~/Desktop/kept.txt")), say("Done.")])
    bytebot.post("/computer-use", json={"action": "write_file", "path": "kept.txt", "data": "aGk="})
    stack.http.post("/computers/bytebot/resume").raise_for_status()

    task_id = bytebot.create(computer="bytebot")

    stack.settle(task_id)
    assert stack.results(task_id)[0]["text"].startswith("hi")
    stack.http.delete("/computers/bytebot").raise_for_status()
