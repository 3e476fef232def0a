"""A refused request, and the API's error body."""

from uuid import uuid4

from .content import Json

STATUS_OF_ERROR = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "api_error": 500,
    "timeout_error": 504,
    "overloaded_error": 529,
}


class Rejection(Exception):
    def __init__(self, message: str, type: str = "invalid_request_error") -> None:
        super().__init__(message)
        self.message = message
        self.type = type
        self.status = STATUS_OF_ERROR[type]


def require(condition: object, message: str) -> None:
    if not condition:
        raise Rejection(message)


def error_body(type: str, message: str, error_code: str | None = None) -> Json:
    details = {"details": {"error_code": error_code}} if error_code else {}
    return {
        "type": "error",
        "error": {"type": type, "message": message, **details},
        "request_id": new_id("req"),
    }


def new_id(kind: str) -> str:
    return f"{kind}_{uuid4().hex[:24]}"
