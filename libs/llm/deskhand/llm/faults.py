"""Sorts the provider's errors by what can be done about them."""

import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from anthropic import APIStatusError

from deskhand.events.values import Fault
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
_SPEND_LIMITS = ("enforced_spend_limit_reached", "contract_spend_limit_reached")
_FIXES = {
    401: "Set a valid ANTHROPIC_API_KEY",
    402: "Check the account's billing",
    403: "Check what ANTHROPIC_API_KEY may use",
}


class ModelError(Exception):
    def __init__(
        self, fault: Fault, message: str, retry_after_s: float | None = None, rate_limited: bool = False
    ) -> None:
        super().__init__(message)
        self.fault: Fault = fault
        self.retry_after_s = retry_after_s
        self.rate_limited = rate_limited  # The provider asks everyone with this key to slow down.


def classify(error: APIStatusError, model: str, setting: str) -> ModelError:
    status = _STATUS_OF_TYPE.get(error.type, 500) if error.status_code == 200 else error.status_code
    said = shorten(str(error.api_message or error.message), 500).strip().rstrip(".")
    message = f"{model} answered {error.type or 'an error'} ({error.status_code}): {said}."
    headers = error.response.headers
    if error.error_code in _SPEND_LIMITS or said.startswith("You have reached your specified"):
        return ModelError("rejected", f"{message} Raise the account's spend limit.")
    if status == 413 or (status == 400 and "prompt is too long" in said):
        return ModelError("too_long", f"{message} Shorten the task, or change {setting}.")
    if status == 400 and "The block is bound to a different conversation" in said:
        return ModelError("stale_thinking", message)
    if status == 400 and "retention" in said.lower():
        return ModelError("model_withheld", f"{message} Change {setting}.")
    if _is_worth_retrying(status, headers):
        return ModelError("transient", message, _retry_after_s(headers), rate_limited=status == 429)
    return ModelError("rejected", f"{message} {_FIXES.get(status, f'Check {setting}')}.")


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
