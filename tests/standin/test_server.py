"""What scripts and tests are told, and what happens when a script or a client misbehaves."""

import json
import socket
import threading
from contextlib import closing
from queue import Queue

import pytest

from tests.standin.bodies import (
    HEADERS,
    SONNET,
    TOOLSET,
    Json,
    asking_for,
    assistant,
    call,
    connect,
    image,
    pixels,
    post,
    record,
    request,
    result,
    user,
    words,
)
from tests.support.standin import Received, Reply, Script, StandIn, say

VERDICT = record(verdict={"type": "string"})


@pytest.mark.parametrize(
    ("body", "role"),
    [
        (asking_for(record(intent={"type": "string"})), "planner"),
        (request(tools=[TOOLSET]), "executor"),
        (asking_for(VERDICT), "reflector"),
        (asking_for({"$ref": "#/$defs/Judged", "$defs": {"Judged": VERDICT}}), "reflector"),
        (request(tools=[], output_config={"effort": "low"}), "summarizer"),
    ],
)
def test_the_role_is_told_from_the_shape(body: Json, role: str, model: StandIn) -> None:
    post(model, body)

    assert model.received[0].role == role


def test_a_request_is_read_as_a_whole_and_since_the_last_reply(model: StandIn) -> None:
    latest = result("b", content=[words("Shown."), image(pixels(2, 2))])
    body = request(
        user("Go.", image(pixels(1, 1))),
        *(assistant("Looking.", call("a")), user(result("a"))),
        *(assistant(call("b")), user(latest), {"role": "user", "content": "Hurry."}),
    )

    post(model, body)

    (received,) = model.received
    assert (received.body, received.raw) == (body, json.dumps(body).encode())
    assert (received.model, received.turn, received.headers["Anthropic-Version"]) == (SONNET, 2, "2026-10-21")
    assert received.text == "Go.\nLooking.\nOK\nShown.\nHurry."
    assert (received.last_text, received.results) == ("Shown.\nHurry.", [latest])
    assert received.images == [pixels(1, 1), pixels(2, 2)]


@pytest.mark.parametrize(
    ("script", "error"),
    [
        (lambda _: {}["plan"], KeyError),
        (lambda _: None, TypeError),
        (lambda _: pytest.fail("No."), pytest.fail.Exception),
    ],
)
def test_a_failing_script_is_a_400_and_fails_the_block(script: Script, error: type[BaseException]) -> None:
    with pytest.raises(error), StandIn(script) as model:
        status, _ = post(model, request())

    assert status == 400
    assert model.answered == model.rejections == []


@pytest.mark.parametrize("streamed", [True, False])
def test_a_blocked_script_holds_up_nobody_and_its_client_may_leave(streamed: bool, model: StandIn) -> None:
    blocked: Queue[threading.Thread] = Queue()
    released = threading.Event()

    def script(received: Received) -> Reply:
        if received.text == "Slow.":
            blocked.put(threading.current_thread())
            released.wait()
        return say("Done.")

    model.script = script
    with closing(connect(model)) as leaver:
        leaver.request("POST", "/v1/messages", json.dumps(request(user("Slow."), stream=streamed)), HEADERS)
        thread = blocked.get(timeout=10)
    post(model, request(user("Quick.")))
    released.set()
    thread.join()

    assert [each.text for each in model.received] == ["Slow.", "Quick."]
    assert [each.text for each in model.answered] == ["Quick."]


def test_a_client_that_dies_while_sending_made_no_bad_request(model: StandIn) -> None:
    with closing(connect(model)) as connection:
        connection.request("POST", "/v1/messages", b'{"model":', HEADERS | {"content-length": "99"})
        connection.sock.shutdown(socket.SHUT_WR)

        assert connection.sock.recv(1) == b""
    assert model.rejections == []


def test_no_other_route_exists(model: StandIn) -> None:
    with closing(connect(model)) as connection:
        connection.request("POST", "/v1/v1/messages", json.dumps(request()), HEADERS)

        assert connection.getresponse().status == 404
    assert model.rejections == ["Not found: POST /v1/v1/messages"]
