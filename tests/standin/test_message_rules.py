"""What is refused in messages: their blocks, tool rounds, images and cache markers."""

from typing import Any

import pytest

from tests.standin.bodies import (
    BASH,
    MARKER,
    OLD_HAIKU,
    SONNET,
    Json,
    assistant,
    call,
    image,
    member_round,
    pixels,
    post,
    request,
    result,
    tool_round,
    user,
    words,
)
from tests.standin.pairs import Pair, assert_only_the_bad_one_is_refused
from tests.support.standin import StandIn

DOCUMENT = {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": "Terms"}}
CALLED = [user("Go."), assistant(call("a"), call("b"))]
ANSWERED = user(result("a"), result("b"))
MARKED = words("Marked.", cache_control=MARKER)


def block(good: Json, bad: Json, reason: str) -> Pair:
    return Pair(lambda each: request(user(each)), good, bad, reason)


def history(good: list[Json], bad: list[Json], reason: str) -> Pair:
    return Pair(lambda messages: request(*messages), good, bad, reason)


def answers(bad: list[Json], reason: str) -> Pair:
    return history([*CALLED, ANSWERED], [*CALLED, *bad], reason)


def result_content(good: Any, bad: Any, reason: str, **fields: Any) -> Pair:
    return Pair(lambda content: member_round(content=content, **fields), good, bad, reason)


def screenshot(size: tuple[int, int], model: str = SONNET) -> Json:
    return member_round(content=[image(pixels(*size))]) | {"model": model}


def with_images(count: int, first: Json | None = None, model: str = SONNET) -> Json:
    return request(user(first or image(), *[image()] * (count - 1)), model=model)


def marked_everywhere(top_level: Json | None) -> Json:
    body = tool_round(result(content=[MARKED]), MARKED)
    return body | {
        "tools": [{**BASH, "cache_control": MARKER}],
        "system": [MARKED],
        "cache_control": top_level,
    }


def of_base64_size(size: int) -> Json:
    return request(user(image(pixels().ljust(size // 4 * 3, b"\0"))))


WIDE = image(pixels(2001, 1))
PAIRS = {
    "field on a message": history([user("Hi.")], [user("Hi.") | {"id": 7}], "messages.0.id: Extra"),
    "unknown role": history([user("Hi.")], [user("Hi.") | {"role": "tool"}], "'tool'"),
    "field on a block": block(words("Hi."), words("Hi.", summary_id=7), "messages.0.content.0.summary_id"),
    "unknown block": block(words("Hi."), words("Hi.", type="note"), "'note'"),
    "field deep in a result": result_content(
        [image()], [image(source=image()["source"] | {"sha256": "9f"})], "2.content.0.content.0.source.sha256"
    ),
    "input as a string": Pair(lambda i: tool_round(result(), input=i), {}, "{}", "valid dictionary"),
    "prefill": history([user("Hi."), user("Well?")], [user("Hi."), assistant("Well?")], "prefill"),
    "no blocks": history([user("Hi.")], [user()], "non-empty content"),
    "empty string": Pair(lambda s: request({"role": "user", "content": s}), "Hi.", "", "non-empty content"),
    "empty text": block(words("."), words(""), "non-whitespace"),
    "blank text": block(words("."), words(" \n"), "non-whitespace"),
    "blank text in a result": result_content([words(".")], [words(" ")], "non-whitespace"),
    "blank system text": Pair(lambda s: request(system=[words(s)]), ".", " ", "system.0"),
    "call from the user": block(words("Hi."), call(), "assistant messages"),
    "call unanswered": answers([user(result("a"))], "without `tool_result`"),
    "call answered late": answers([user("Wait."), ANSWERED], "without `tool_result`"),
    "answers split": answers([user(result("a")), user(result("b"))], "without `tool_result`"),
    "results not first": answers([user(result("a"), "And:", result("b"))], "must come before"),
    "result for no call": answers([user(result("a"), result("b"), result("c"))], "unexpected"),
    "result repeated": answers([user(result("a"), result("b"), result("b"))], "single result"),
    "call id repeated": answers([ANSWERED, CALLED[1], ANSWERED], "must be unique"),
    "toolset differs": Pair(lambda t: member_round(toolset_name=t), "computer", "browser", "toolset_name"),
    "toolset missing": Pair(
        lambda r: tool_round(r, toolset_name="computer"),
        result(toolset_name="computer"),
        result(),
        "toolset_name",
    ),
    "toolset uncalled for": Pair(tool_round, result(), result(toolset_name="computer"), "toolset_name"),
    "document from a member": result_content([words("OK"), image()], [words("OK"), DOCUMENT], "only text"),
    "empty error": result_content("Missed.", "", "cannot be empty", is_error=True),
    "image in an error": result_content(
        [words("No.")], [words("No."), image()], "type `text`", is_error=True
    ),
    "not base64": block(image(), image(source=image()["source"] | {"data": "é!"}), "Could not process"),
    "not an image": block(image(), image(b"plain text"), "Could not process"),
    "image cut short": block(image(pixels(900, 900)), image(pixels(900, 900)[:200]), "Could not process"),
    "wrong media type": block(
        image(pixels(format="JPEG"), "image/jpeg"), image(pixels(format="JPEG")), "does not match"
    ),
    "unknown media type": block(
        image(pixels(format="WEBP"), "image/webp"), image(pixels(format="BMP"), "image/bmp"), "media_type"
    ),
    "image too heavy": Pair(of_base64_size, 10_000_000, 10_000_004, "10 MB"),
    "image too wide": block(image(pixels(8000, 1)), image(pixels(8001, 1)), "8000 pixels"),
    "too wide among many": Pair(lambda n: with_images(n, WIDE), 20, 21, "2000 pixels"),
    "too many images": Pair(with_images, 600, 601, "Too many images"),
    "too many for a small context": Pair(lambda n: with_images(n, model=OLD_HAIKU), 100, 101, "Too many"),
    "screenshot too wide": Pair(screenshot, (2576, 8), (2577, 8), "too large"),
    "screenshot of too many tokens": Pair(screenshot, (2576, 1456), (2576, 1457), "too large"),
    "screenshot for an older model": Pair(lambda m: screenshot((1569, 8), m), SONNET, OLD_HAIKU, "too large"),
    "five cache markers": Pair(marked_everywhere, None, MARKER, "Found 5"),
    "marker on empty text": block(MARKED, MARKED | {"text": ""}, "non-whitespace"),
}


@pytest.mark.parametrize("rule", PAIRS)
def test_messages_are_refused_for(rule: str, model: StandIn) -> None:
    assert_only_the_bad_one_is_refused(model, PAIRS[rule])


def test_consecutive_messages_may_share_a_role(model: StandIn) -> None:
    body = request(
        user("Go."), user("Now."), assistant("Yes."), assistant(call()), user(result()), user("On.")
    )

    assert post(model, body)[0] == 200
