"""A rule is tested by two requests that differ in one way: one accepted, one refused."""

from collections.abc import Callable
from typing import Any, NamedTuple

from tests.standin.bodies import Json, post
from tests.support.standin import StandIn


class Pair(NamedTuple):
    build: Callable[[Any], Json | bytes]
    good: Any
    bad: Any
    reason: str
    status: int = 400


def assert_only_the_bad_one_is_refused(model: StandIn, pair: Pair) -> None:
    good_status, good_answer = post(model, pair.build(pair.good))
    bad_status, bad_answer = post(model, pair.build(pair.bad))

    assert good_status == 200, good_answer
    assert bad_status == pair.status
    assert pair.reason in bad_answer["error"]["message"]
    assert model.rejections == [bad_answer["error"]["message"]]
    assert len(model.received) == 1
