"""Token counts and the prompt cache."""

import pytest

from tests.standin.bodies import HAIKU, MARKER, Json, image, pixels, post, request, user, words
from tests.support.standin import Reply, StandIn, text

TEN_TOKENS = "word" * 10
MARKED = words(TEN_TOKENS, cache_control=MARKER)


def fresh_written_read(model: StandIn, body: Json) -> tuple[int, int, int]:
    usage = post(model, body)[1]["usage"]
    return usage["input_tokens"], usage["cache_creation_input_tokens"], usage["cache_read_input_tokens"]


def test_text_and_images_are_counted(model: StandIn) -> None:
    body = request(user(TEN_TOKENS, image(pixels(1280, 800))))

    assert fresh_written_read(model, body) == (10 + 46 * 29, 0, 0)


def test_a_script_overrides_only_the_fields_it_names(model: StandIn) -> None:
    model.script = lambda _: Reply(text(TEN_TOKENS), usage={"input_tokens": 900_000})

    usage = post(model, request())[1]["usage"]

    assert (usage["input_tokens"], usage["output_tokens"]) == (900_000, 10)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (request(user(MARKED, TEN_TOKENS)), (10, 0, 10)),
        (request(user(TEN_TOKENS, MARKED)), (0, 10, 10)),
        (request(user(TEN_TOKENS, TEN_TOKENS), cache_control=MARKER), (0, 10, 10)),
        (request(user(*[TEN_TOKENS] * 20, MARKED)), (0, 200, 10)),
        (request(user(*[TEN_TOKENS] * 21, MARKED)), (0, 220, 0)),
        (request(user(MARKED), system=TEN_TOKENS), (0, 20, 0)),
        (request(user(MARKED), model=HAIKU), (0, 10, 0)),
        (request(user(TEN_TOKENS)), (10, 0, 0)),
    ],
    ids=["same", "moved", "top level", "in reach", "out of reach", "new prefix", "other model", "unmarked"],
)
def test_a_breakpoint_reads_what_an_earlier_one_wrote(
    body: Json, expected: tuple[int, ...], model: StandIn
) -> None:
    assert fresh_written_read(model, request(user(MARKED))) == (0, 10, 0)
    assert fresh_written_read(model, body) == expected
