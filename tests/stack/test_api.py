"""The HTTP API, as a program that knows only its documentation."""

import json

import httpx2
import pytest

from deskhand.client import ApiError, Usage
from deskhand.events import TaskCompleted
from tests.stack.harness import Gate
from tests.support.standin import Reply, say, tool

FAR = "2999-01-01T00:00:00Z"
NO_TASK = "00000000-0000-0000-0000-000000000000"


def problem(response, status):
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert response.json()["status"] == status
    return response.json()["detail"]


def queued(stack, description="Later.", **fields):
    response = stack.http.post("/tasks", json={"description": description, "run_at": FAR}, **fields)
    assert response.status_code == 201
    return response.json()


def test_every_route_but_health_needs_the_token(stack):
    base = stack.site.settings.server_url
    document = stack.http.get(f"{base}/schema/openapi.json").json()
    routes = [(method, path) for path, item in document["paths"].items() for method in item]
    assert {("post", "/api/v1/tasks"), ("get", "/api/v1/tasks/{id}/stream")} <= set(routes)

    with httpx2.Client(trust_env=False) as anonymous:
        for number, (method, path) in enumerate([("get", "/schema/openapi.json"), *routes]):
            # Past twenty, wrong tokens are answered only two a second.
            for headers in ({}, {"Authorization": "Bearer wrong"}) if number % 8 == 0 else ({},):
                response = anonymous.request(method, base + path, headers=headers)
                assert response.status_code == (200 if path in ("/healthz", "/readyz") else 401), path


@pytest.mark.parametrize("header", [{"Host": "elsewhere.example"}, {"Origin": "http://127.0.0.1:1"}])
def test_another_host_or_origin_is_refused(stack, header):
    assert next(iter(header)) in problem(stack.http.get("/tasks", headers=header), 403)


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"description": None}, "description"),
        ({"description": " \n"}, "description"),
        ({"description": "a\x00b"}, "description"),
        ({"description": "a\ud800b"}, "description"),
        ({"description": "x" * 100_001}, "description"),
        ({"priority": "soon"}, "priority"),
        ({"run_at": "tomorrow"}, "run_at"),
        ({"run_at": 5}, "run_at"),
        ({"params": {"n": -(10**30)}}, "params.n"),
        ({"run_at": "2030-01-01T09:00:00"}, "run_at"),
        ({"run_at": "0001-01-01T00:00:00+05:00"}, "run_at"),
        ({"budget": {"usd": -1}}, "budget.usd"),
        ({"budget": {"usd": float("nan")}}, "budget.usd"),
        ({"budget": {"euros": 1}}, "euros"),
        ({"params": {"a": {"b": ["\x00"]}}}, "params.a.b[0]"),
        ({"params": json.loads('{"a":' * 50 + "1" + "}" * 50)}, "params.a"),
        ({"files": [{"name": "../x", "base64": ""}]}, "files[0].name"),
        ({"files": [{"name": "x", "base64": "not base64!"}]}, "files[0].base64"),
        ({"files": [{"name": "x", "base64": ""}] * 2}, "files[1].name"),
        ({"verify": " "}, "verify"),
        ({"verify": "東" * 50_000}, "verify"),
        ({"output_schema": {"type": "thing"}}, "output_schema"),
        ({"output_schema": {"title": "x" * 50_000}}, "output_schema"),
        ({"output_schema": False}, "output_schema"),
        ({"model": "openai/"}, "model"),
        ({"models": {"executor": "a\n"}}, "models.executor"),
        ({"models": {"critic": "a"}}, "critic"),
        ({"descripton": "typo"}, "descripton"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_field_is_named_and_no_task_is_made(stack, fields, named):
    response = stack.http.post("/tasks", content=json.dumps({"description": "Fine."} | fields))

    assert named in problem(response, 400)
    assert list(stack.client.tasks()) == []


@pytest.mark.parametrize(
    ("body", "named"),
    [
        (b"", "description"),
        (b"{", "JSON"),
        (b"[]", "body"),
        (b"\xff\xfe\xfd", "JSON"),
        (b"[" * 10**5, "nested"),
        (b"{}", "description"),
    ],
    ids=["empty", "cut", "list", "binary", "deep", "bare"],
)
def test_a_wrong_body_is_refused(stack, body, named):
    assert named in problem(stack.http.post("/tasks", content=body), 400)


def test_a_body_past_the_limit_is_refused(stack):
    assert "64 MiB" in problem(stack.http.post("/tasks", content=b" " * (65 * 2**20)), 413)


@pytest.mark.parametrize("query", ["limit=0", "limit=x", "cursor=x", "cursor=%C3%A9", "status=lost", "q=%00"])
def test_a_wrong_query_is_named(stack, query):
    assert query.partition("=")[0] in problem(stack.http.get(f"/tasks?{query}"), 400)


@pytest.mark.parametrize("task_id", [NO_TASK, "nope", "%00", "*"])
def test_an_unknown_task_is_not_found(stack, task_id):
    lists = ["/events", "/stream", "/messages", "/summaries", "/calls", "/requests"]
    for rest in ["", *lists, "/files", "/files/x", "/archive"]:
        assert "no task" in problem(stack.http.get(f"/tasks/{task_id}{rest}"), 404)


@pytest.mark.parametrize("verb", ["cancel", "pause", "resume", "takeover", "approve", "reject"])
def test_what_the_state_forbids_is_a_conflict(stack, verb):
    task = stack.do()

    assert "COMPLETED" in problem(stack.http.post(f"/tasks/{task.id}/{verb}"), 409)


def test_a_repeated_idempotency_key_gives_the_same_task(stack):
    first, again, other = (queued(stack, headers={"Idempotency-Key": key}) for key in ("a", "a", "b"))

    assert first == again
    assert {task.id for task in stack.client.tasks()} == {first["id"], other["id"]} != {first["id"]}


def test_tasks_are_paged_newest_first_and_searched_as_text(stack):
    made = [queued(stack, words)["id"] for words in ("100% Über", "100 times", "a_b", "axb", "東京へ")]
    stack.client.cancel(made[0])

    pages = [stack.http.get("/tasks", params={"limit": 2}).json()]
    while pages[-1]["next"]:
        pages.append(stack.http.get("/tasks", params={"limit": 2, "cursor": pages[-1]["next"]}).json())

    assert [[task["id"] for task in page["items"]] for page in pages] == [made[:2:-1], made[2:0:-1], made[:1]]
    for words, found in [("100%", 0), ("A_B", 2), ("東京", 4), ("über", 0)]:
        assert [task.id for task in stack.client.tasks(q=words)] == [made[found]]
    assert [task.id for task in stack.client.tasks(status="cancelled")] == made[:1]


def test_the_stream_gives_the_same_events_from_any_version(stack):
    task = stack.do()
    events = stack.http.get(f"/tasks/{task.id}/events").json()["items"]

    lines = stack.http.get(f"/tasks/{task.id}/stream", headers={"Last-Event-ID": "2"}).text.split("\n")

    assert [event["version"] for event in events] == list(range(1, task.version + 1))
    assert [json.loads(line[5:]) for line in lines if line.startswith("data:")] == events[2:]
    assert [int(line[3:]) for line in lines if line.startswith("id:")] == list(range(3, task.version + 1))
    paged = stack.http.get(f"/tasks/{task.id}/events", params={"limit": 2, "cursor": "1"}).json()
    assert paged == {"items": events[1:3], "next": "3"}


def test_a_follower_misses_nothing_when_the_gateway_dies(stack):
    gate = Gate(say("Line\u2028separator"))
    stack.script(executor=gate)
    task_id = stack.start()
    following = stack.client.follow(task_id)
    seen = [next(following)]
    gate.wait_until_reached()

    stack.kill("api")
    gate.open()

    seen += following
    assert seen == list(stack.client.events(task_id))
    assert seen[-1].typed() == TaskCompleted("Line\u2028separator")


def test_messages_are_the_conversation_in_content_blocks(stack):
    stack.script(executor=[Reply(tool("teleport"), thinking=None), say("Done.")])

    task = stack.do("Go.")

    shape = [(message.role, message.content[-1]["type"]) for message in stack.client.messages(task.id)]
    assert shape == [
        ("user", "text"),
        ("assistant", "tool_use"),
        ("user", "tool_result"),
        ("assistant", "text"),
    ]
    first = stack.http.get(f"/tasks/{task.id}/messages", params={"limit": 3}).json()
    rest = stack.http.get(f"/tasks/{task.id}/messages", params={"cursor": first["next"]}).json()
    assert (len(first["items"]), len(rest["items"]), rest["next"]) == (3, 1, None)


def test_models_are_chosen_by_role_and_changed_on_resuming(stack):
    local = "openai/hf.co/some-one/Model_2.5:Q4@a"
    fields = {"run_at": FAR, "model": local, "models": {"planner": "relay/me"}}
    task = stack.http.post("/tasks", json={"description": "x", **fields}).json()
    stack.client.pause(task["id"])

    resumed = stack.client.resume(task["id"], models={"executor": "other"})

    assert task["models"] == {
        "planner": "relay/me",
        "executor": local,
        "reflector": local,
        "summarizer": local,
    }
    assert resumed.models == task["models"] | {"executor": "other"}


def test_an_answer_counts_only_for_what_was_seen(stack):
    first = stack.do(approve_plan=True, review=True)
    stack.client.reject(first.id, "Shorter.", version=first.version)
    second = stack.wait(first.id)
    stack.client.approve(first.id, version=second.version)
    third = stack.wait(first.id)

    for verb in ("approve", "reject"):
        late = stack.http.post(f"/tasks/{first.id}/{verb}", json={"version": second.version})
        assert "Look at the task again" in problem(late, 409)
    assert [task.approval.subject for task in (first, second, third)] == ["plan", "plan", "result"]
    assert stack.client.approve(first.id, version=third.version).status == "COMPLETED"
    assert list(stack.client.messages(first.id))[1].content == [{"type": "text", "text": "Shorter."}]


def test_a_summary_covers_its_last_replys_results_but_not_what_was_said_meanwhile(stack):
    filling = Gate(Reply(tool("teleport"), usage={"input_tokens": 160_000}))
    stack.script(executor=[filling, say("Done.")])
    task_id = stack.start()
    filling.wait_until_reached()
    stack.client.say(task_id, "Meanwhile.")
    filling.open()
    stack.wait(task_id)

    (summary,) = stack.client.summaries(task_id)
    messages = list(stack.client.messages(task_id))
    assert [(message.content[-1]["type"], message.summary_id) for message in messages] == [
        ("text", summary.id),
        ("text", None),
        ("tool_use", summary.id),
        ("tool_result", summary.id),
        ("text", None),
    ]
    assert (summary.text, summary.through, summary.parents) == ("A summary.", messages[2].version, [])


def test_the_calls_add_up_to_the_tasks_usage(stack):
    stack.script(executor=[Reply(), say("Done.")])

    task = stack.do()

    calls = list(stack.client.calls(task.id))
    assert [(call.role, call.model) for call in calls] == [
        (request.role, request.body["model"]) for request in stack.model.received
    ]
    assert [call.outcome for call in calls] == ["replied", "unusable", "replied", "replied"]
    assert sum((call.usage for call in calls), Usage()) == task.usage
    first = stack.http.get(f"/tasks/{task.id}/calls", params={"limit": 3}).json()
    rest = stack.http.get(f"/tasks/{task.id}/calls", params={"cursor": first["next"]}).json()
    assert (len(first["items"]), len(rest["items"]), rest["next"]) == (3, 1, None)


def test_a_blob_is_read_only_through_a_task_that_refers_to_it(stack):
    owner = stack.http.post(
        "/tasks", json={"description": "x", "run_at": FAR, "files": [{"name": "a", "base64": "aGVs\nbG8="}]}
    ).json()["id"]
    sha256 = stack.data(owner, "task_created")[0]["files"][0]["blob"]["sha256"]

    assert stack.client.blob(owner, sha256) == b"hello"
    assert (
        stack.http.get(f"/tasks/{owner}/blobs/{sha256}")
        .headers["content-disposition"]
        .startswith("attachment")
    )
    with pytest.raises(ApiError, match="No event of this task"):
        stack.client.blob(queued(stack)["id"], sha256)


def test_services_lists_the_real_processes(stack):
    listed = {service.role: service.pid for service in stack.client.services()}

    assert len(listed) == 7
    assert listed == {role: stack.site.child(f"serve {role}").pid for role in listed}
