"""Errors in Bytebot's shape."""

from http import HTTPStatus
from typing import Any

import msgspec
from litestar import Request, Response
from litestar.types import ASGIApp, Receive, Scope, Send

from deskhand.runtime.text import clean

_PROBLEM = (b"content-type", b"application/problem+json")


class Refusal(Exception):
    """For an error whose status and message Bytebot fixes. Any other is told as the gateway tells it."""

    def __init__(self, status: int, message: str | list[Any]) -> None:
        super().__init__(status, message)
        self.status, self.message = status, message


def respond_to_refusal(_: Request[Any, Any, Any], refusal: Refusal) -> Response[dict[str, Any]]:
    return Response(_body(refusal.status, clean(refusal.message)), status_code=refusal.status)


def reshaping(app: ASGIApp) -> ASGIApp:
    """Whichever layer of `app` answers with one of the gateway's problems, it leaves in Bytebot's shape."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        held: list[Any] = []

        async def pass_on(message: Any) -> None:
            if _PROBLEM in (message.get("headers") or ()):
                return held.append(message)
            if not held:
                return await send(message)
            start = held.pop()
            body = msgspec.json.encode(_body(start["status"], msgspec.json.decode(message["body"])["detail"]))
            own = {b"content-type": b"application/json", b"content-length": b"%d" % len(body)}
            await send(start | {"headers": [*(dict(start["headers"]) | own).items()]})
            return await send(message | {"body": body})

        await app(scope, receive, pass_on)

    return serve


def _body(status: int, message: object) -> dict[str, Any]:
    named = {} if status == 500 else {"error": HTTPStatus(status).phrase}
    return {"statusCode": status, "message": message} | named
