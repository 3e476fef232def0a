"""Which changes to a history its thinking blocks survive."""

import json
from collections.abc import Callable

import pytest

from tests.standin.bodies import (
    BASH,
    MARKER,
    TOOLSET,
    Json,
    assistant,
    image,
    post,
    request,
    result,
    user,
    words,
)
from tests.support.standin import Reply, StandIn, bash, say, text

Edit = Callable[[Json], object]
ELSEWHERE = "The block is bound to a different conversation"


def take_turn(model: StandIn, body: Json) -> None:
    status, reply = post(model, body)
    assert status == 200, reply
    body["messages"] += [assistant(*reply["content"]), user(result(reply["content"][-1]["id"]))]


@pytest.fixture
def body(model: StandIn) -> Json:
    """A conversation of three replies, each led by thinking."""
    model.script = lambda received: Reply(bash("ls"), thinking=f"Thought {received.turn}.")
    body = request(user("Go.", image()), system="Be brief.", tools=[BASH])
    for _ in range(3):
        take_turn(model, body)
    return body


def blocks(body: Json, message: int) -> list[Json]:
    return body["messages"][message]["content"]


def drop_thinking(*turns: int) -> Edit:
    return lambda body: [blocks(body, 2 * turn + 1).pop(0) for turn in turns]


HARMLESS: dict[str, Edit] = {
    "marker added": lambda body: blocks(body, 2)[0].update(cache_control=MARKER),
    "system marked": lambda body: body.update(system=[words("Be brief.", cache_control=MARKER)]),
    "tool marked": lambda body: body.update(tools=[BASH | {"cache_control": MARKER}]),
    "keys reordered": lambda body: body.update(json.loads(json.dumps(body, sort_keys=True))),
    "settings": lambda body: body.update(
        max_tokens=9, output_config={"effort": "low"}, tool_choice={"type": "none"}
    ),
    "first dropped": drop_thinking(0),
    "last dropped": drop_thinking(2),
    "all dropped": drop_thinking(0, 1, 2),
}
FATAL: dict[str, tuple[Edit, str]] = {
    "altered": (lambda body: blocks(body, 5)[0].update(thinking="Other."), "modified"),
    "unsigned": (lambda body: blocks(body, 5)[0].update(signature=""), "not signed"),
    "marked": (lambda body: blocks(body, 5)[0].update(cache_control=MARKER), "cache_control"),
    "middle dropped": (drop_thinking(1), "does not follow"),
    "system changed": (lambda body: body.update(system="Be brief. It is noon."), ELSEWHERE),
    "tools changed": (lambda body: body.update(tools=[BASH, TOOLSET]), ELSEWHERE),
    "image pruned": (lambda body: blocks(body, 0).pop(), ELSEWHERE),
    "result changed": (lambda body: blocks(body, 4)[0].update(content="Fine"), ELSEWHERE),
    "input changed": (lambda body: blocks(body, 1)[1]["input"].update(cache_control=MARKER), ELSEWHERE),
}


@pytest.mark.parametrize("change", HARMLESS)
def test_thinking_survives(change: str, body: Json, model: StandIn) -> None:
    HARMLESS[change](body)
    take_turn(model, body)

    assert post(model, body)[0] == 200


@pytest.mark.parametrize("change", FATAL)
def test_thinking_is_refused_once(change: str, body: Json, model: StandIn) -> None:
    edit, reason = FATAL[change]
    edit(body)

    assert post(model, body)[0] == 400
    assert reason in model.rejections[0]


def test_dropped_thinking_must_stay_dropped(body: Json, model: StandIn) -> None:
    dropped = blocks(body, 5).pop(0)
    take_turn(model, body)
    blocks(body, 5).insert(0, dropped)

    assert post(model, body)[0] == 400
    assert "does not follow" in model.rejections[0]


def test_another_stand_in_honours_the_signatures(body: Json) -> None:
    with StandIn(lambda _: say("Done.")) as other:
        assert post(other, body)[0] == 200


def test_redacted_thinking_is_part_of_the_chain(model: StandIn) -> None:
    model.script = lambda _: Reply(
        {"type": "redacted_thinking"}, {"type": "thinking", "thinking": ""}, text("Hi.")
    )
    first, redacted, *rest = post(model, request(user("Go.")))[1]["content"]

    assert post(model, request(user("Go."), assistant(first, redacted, *rest), user("On.")))[0] == 200
    assert post(model, request(user("Go."), assistant(first, *rest), user("On.")))[0] == 400
