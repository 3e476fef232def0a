"""Sorts the provider's errors by what can be done about them."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from msgspec import Struct

from deskhand.events.values import Fault
from deskhand.llm.models import Model
from deskhand.runtime.text import shorten

# An error inside a stream comes with status 200, so its type has to stand in.
_STATUS_OF_TYPE: dict[str | None, int] = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
}
_SPEND_LIMITS = ("enforced_spend_limit_reached", "contract_spend_limit_reached", "insufficient_quota")
# Each server has its own words.
_TOO_LONG = re.compile(
    r"prompt is too long|context[ _]?(length|window|size|limit)|maximum model length"
    r"|input token count.*exceeds|max_(completion_)?tokens'? is too large.*input tokens",
    re.IGNORECASE | re.DOTALL,
)
# What no retry mends, though some servers answer it with a 500, and what does. `{}` is the model's place.
_CURES = {
    r"at most \d+ image|too many images|only supports? (one|a single) image": "Set `images` under {}",
    r"image input is not supported|not a multimodal|(not support|takes? no|missing data required for) "
    r"(image|vision)|image_url is only supported": "Serve it with its vision part, if it has one",
    r"enable-auto-tool-choice": "Start vLLM with --enable-auto-tool-choice and --tool-call-parser",
    r"requires --jinja": "Start llama-server with --jinja",
    r"not support (tools|function)": "Serve it with a chat template that has tools",
    r"Use 'max_completion_tokens'": 'Set `output_tokens_field = "max_completion_tokens"` under {}',
    r"max_(completion_)?tokens.*(too large|maximum|at most|less than)": "Set `output_tokens` under {}",
    r"response_format.*(unavailable|not supported)": "Set `json_schema = false` under {}",
    r"not support tool type": "Set `computer_tool` under {}",
    r"adaptive.*not supported": 'Set `thinking = "off"` under {}',
}


class ModelError(Exception):
    def __init__(
        self, fault: Fault, message: str, retry_after_s: float | None = None, rate_limited: bool = False
    ) -> None:
        super().__init__(message)
        self.fault: Fault = fault
        self.retry_after_s = retry_after_s
        self.rate_limited = rate_limited  # The provider asks everyone with this key to slow down.


class Refusal(Struct, frozen=True):
    """A provider's error, whichever SDK raised it."""

    status: int
    said: str
    type: str | None = None
    code: str | None = None
    headers: Mapping[str, str] = {}


def classify(refusal: Refusal, model: Model) -> ModelError:
    status = refusal.status
    if status == 200:
        stated = re.fullmatch(r"[45]\d\d", refusal.code or "")
        status = int(stated[0]) if stated else _STATUS_OF_TYPE.get(refusal.type, 500)
    said = shorten(refusal.said, 500).strip().rstrip(".")
    message = f"{model.name} answered {refusal.type or 'an error'} ({refusal.status}): {said}."
    change = model.how_to_change
    if refusal.code in _SPEND_LIMITS or said.startswith("You have reached your specified"):
        return ModelError("rejected", f"{message} Raise the account's spend limit.")
    if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(f"{refusal.code} {said}")):
        size = f"Give the model more context, and state it as `context_tokens` under {model.place}"
        fix = size if model.provider == "openai" else "Shorten the task"
        return ModelError("too_long", f"{message} {fix}. Or: {change}.")
    if model.provider == "anthropic" and status == 400:
        if "The block is bound to a different conversation" in said:
            return ModelError("stale_thinking", message)
        if (
            "retention" in said.lower()
        ):  # Another model stands in only for one that nobody chose for the task.
            return ModelError("model_withheld" if model.setting else "rejected", f"{message} {change}.")
    for words, cure in _CURES.items():
        if status in (400, 422, 500) and re.search(words, said, re.IGNORECASE):
            return ModelError("rejected", f"{message} {cure.format(model.place)}. Or: {change}.")
    if _is_worth_retrying(status, refusal.headers):
        wait_s = _retry_after_s(refusal.headers)
        is_advised = wait_s is not None and math.isfinite(wait_s)
        return ModelError("transient", message, wait_s if is_advised else None, rate_limited=status == 429)
    return ModelError("rejected", f"{message} {_fix(status, model)}.")


def _fix(status: int, model: Model) -> str:
    match status:
        case 401 | 403 if model.key_variable is None:
            return f"Name the variable that holds its key as `key_variable` under {model.place}"
        case 401:
            return f"Set a valid {model.key_variable}"
        case 402:
            return "Check the account's billing"
        case 403:
            return f"Check what {model.key_variable} may use"
        case 404 | 405 if model.provider == "openai":
            return f"Check its base URL, which mostly ends in /v1. Or: {model.how_to_change}"
        case _:
            return model.how_to_change


def _is_worth_retrying(status: int, headers: Mapping[str, str]) -> bool:
    advice = headers.get("x-should-retry")
    return advice == "true" or (advice != "false" and (status in (408, 409, 429) or status >= 500))


def _retry_after_s(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None
