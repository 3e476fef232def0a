"""Each provider's errors, sorted by what can be done about them."""

import json
import threading
import time
from email.utils import formatdate

import pytest

from deskhand.cli.local.ports import free_port
from tests.models.asking import ONE_LOOP, at_chat, at_claude, error_from, settings_with
from tests.support.chat_standin import Refuses, Says, call, chunk, events
from tests.support.standin import EndlessPings, HttpError, StreamError
from tests.support.standin.responses import Response

pytestmark = ONE_LOOP

CLICK = Says(None, call("left_click", {"coordinate": [640, 400]})).chunks()
GEMINI_ERROR = json.dumps([{"error": {"code": 400, "message": "API key not valid"}}]).encode()


@pytest.mark.parametrize(
    ("answer", "fault", "named"),
    [
        (HttpError(401, "authentication_error", "Bad key"), "rejected", "Set a valid ANTHROPIC_API_KEY"),
        (HttpError(403, "permission_error", "No"), "rejected", "what ANTHROPIC_API_KEY may use"),
        (HttpError(409, "api_error", "Conflict"), "transient", "Conflict"),
        (HttpError(422, "invalid_request_error", "Odd"), "rejected", "DESKHAND_EXECUTOR_MODEL"),
        (
            HttpError(429, "rate_limit_error", "Cap", error_code="contract_spend_limit_reached"),
            "rejected",
            "spend",
        ),
        (HttpError(503, "api_error", "Away"), "transient", "Away"),
        (HttpError(504, "timeout_error", "Slow"), "transient", "Slow"),
        (StreamError("api_error", "Oops"), "transient", "Oops"),
        (StreamError("billing_error", "No credit"), "rejected", "billing"),
        (StreamError("invalid_request_error", "prompt is too long"), "too_long", "too long"),
    ],
)
async def test_anthropics_errors(claude, answer, fault, named):
    claude.script = lambda _: answer

    error = await error_from(at_claude(claude))

    assert (error.fault, error.rate_limited, len(claude.received)) == (fault, False, 1)
    assert named in str(error)


@pytest.mark.parametrize(
    ("headers", "wait_s"),
    [
        (lambda: {"retry-after-ms": "1500", "retry-after": "9"}, 1.5),
        (lambda: {"retry-after": "9"}, 9),
        (
            lambda: {"retry-after": formatdate(time.time() + 50_000, usegmt=True)},
            pytest.approx(50_000, abs=500),
        ),
        (lambda: {"retry-after": "soon"}, None),
        (lambda: {"retry-after": "nan"}, None),
    ],
)
async def test_a_rate_limit_says_how_long_to_wait(claude, chat, headers, wait_s):
    claude.script = lambda _: HttpError(429, "rate_limit_error", "Slow down", headers=headers())
    chat.script = lambda _: Refuses(429, "Slow down", headers=headers())

    for error in (await error_from(at_claude(claude)), await error_from(at_chat(chat))):
        assert (error.fault, error.rate_limited, error.retry_after_s) == ("transient", True, wait_s)


@pytest.mark.parametrize(
    ("answer", "fault", "named"),
    [
        (Response([b"<html>Sign in</html>"], content_type="text/html"), "rejected", "base URL"),
        (
            events(chunk({"content": "Half of"}), chunk({}, "insufficient_system_resource")),
            "transient",
            "early",
        ),
        (Refuses(400, "Too much", "context_length_exceeded"), "too_long", "context_tokens"),
        (Refuses(400, "This model's maximum context length is 8192 tokens"), "too_long", "8192"),
        (Refuses(400, "The input token count (9) exceeds the maximum (8)"), "too_long", "exceeds"),
        (
            Refuses(500, "image input is not supported - hint: provide the mmproj"),
            "rejected",
            "DESKHAND_MODEL",
        ),
        (Refuses(400, "At most 1 image(s) may be provided in one prompt"), "rejected", "`images`"),
        (
            Refuses(400, "Unsupported parameter. Use 'max_completion_tokens'"),
            "rejected",
            "output_tokens_field",
        ),
        (Refuses(400, "x does not support tools"), "rejected", "DESKHAND_MODEL"),
        (Refuses(429, "You exceeded your quota", "insufficient_quota"), "rejected", "spend limit"),
        (Refuses(401, "Incorrect key: hunter2-hunter2"), "rejected", "Set a valid OPENAI_API_KEY"),
        (Refuses(404, "Not found"), "rejected", "/v1"),
        (Refuses(503, "Loading model"), "transient", "Loading"),
        (Response([GEMINI_ERROR], 400), "rejected", "(400): API key not valid."),
        (Response([b"<html>Bad gateway</html>"], 502, "text/html"), "transient", "Bad gateway"),
        (Response([b'{"error": "Out of memory"}']), "transient", "Out of memory"),
        (events({"error": {"message": "Bad", "code": 400}}), "rejected", "Bad"),
        (events(*CLICK[:2], {"error": {"message": "Crashed"}}), "transient", "Crashed"),
        (events(*CLICK[:3]), "transient", "ended early"),
        (events(*CLICK[:3], chunk({}, "error")), "transient", "ended early"),
        (Response(events(*CLICK[:3]).chunks, 200, "text/event-stream", torn=True), "transient", "connection"),
        (Response([]), "transient", "cannot be read"),
        (events("{not json"), "transient", "cannot be read"),
        (events({"choices": [7]}), "transient", "cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_the_errors_of_openai_style_servers(chat, answer, fault, named):
    chat.script = lambda _: answer

    error = await error_from(at_chat(chat, openai_api_key="hunter2-hunter2"))

    assert (error.fault, len(chat.received)) == (fault, 1)
    assert named in str(error)
    assert "hunter2" not in str(error)


@pytest.mark.parametrize(
    ("model", "setting"), [(None, "ANTHROPIC_BASE_URL"), ("openai/m", "OPENAI_BASE_URL")]
)
async def test_a_server_that_is_down_is_named_without_its_password(model, setting):
    url = f"http://me:hunter2@127.0.0.1:{free_port()}"

    error = await error_from(
        settings_with(model=model, anthropic_api_key="k", anthropic_base_url=url, openai_base_url=url)
    )

    assert (error.fault, setting in str(error), "hunter2" in str(error)) == ("transient", True, False)


async def test_a_server_that_is_silent_or_only_pings_is_timed_out(claude, chat):
    over = threading.Event()
    claude.script = lambda _: EndlessPings()
    chat.script = lambda _: over.wait(120) and Says("Too late.")

    pinged = await error_from(at_claude(claude, model_timeout_s=0.2))
    ignored = await error_from(at_chat(chat, "timeout_s = 0.2", model_timeout_s=1000))
    over.set()

    assert (pinged.fault, "DESKHAND_MODEL_TIMEOUT_S" in str(pinged)) == ("transient", True)
    assert (ignored.fault, "`timeout_s`" in str(ignored)) == ("transient", True)
