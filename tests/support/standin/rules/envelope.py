"""The route, the headers and the body's bytes."""

import json
import re
from email.message import Message
from typing import Any, NoReturn

from ..rejection import Rejection, require

MAX_BODY_BYTES = 32_000_000  # The lowest limit ever documented, on purpose.
SURROGATE_ESCAPE = re.compile(rb"\\u[dD][89a-fA-F]")


def check_envelope(route: str, headers: Message, raw: bytes, key: str) -> None:
    if route.partition("?")[0] != "POST /v1/messages":
        raise Rejection(f"Not found: {route}", "not_found_error")
    check_key(headers, key)
    require(headers["anthropic-version"], "anthropic-version: header is required")
    if len(raw) > MAX_BODY_BYTES:
        raise Rejection("Request exceeds the maximum allowed number of bytes.", "request_too_large")


def check_key(headers: Message, key: str) -> None:
    if headers["x-api-key"] == key or headers["authorization"] == f"Bearer {key}":
        return
    offered = headers["x-api-key"] or headers["authorization"]
    raise Rejection("invalid API key" if offered else "an API key is required", "authentication_error")


def parse_body(raw: bytes) -> Any:
    try:
        # Given bytes, `loads` would let encoded surrogates through.
        body = json.loads(raw.decode(), parse_constant=refuse_constant)
        if SURROGATE_ESCAPE.search(raw):
            json.dumps(body, ensure_ascii=False).encode()  # Fails unless they all came in pairs.
    except UnicodeEncodeError:
        raise Rejection("The request body is not valid JSON: lone surrogate in string") from None
    except ValueError as error:
        raise Rejection(f"The request body is not valid JSON: {error}") from None
    return body


def refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")
