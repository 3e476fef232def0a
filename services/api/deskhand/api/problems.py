"""Every error leaves as an RFC 9457 problem."""

from http import HTTPStatus
from typing import Any

import structlog
from litestar import Request, Response
from litestar.exceptions import HTTPException, ValidationException
from msgspec import Struct

from deskhand.events.commands import Forbidden
from deskhand.events.envelope import NewerEvent
from deskhand.events.team.rights import Denied
from deskhand.runtime.errors import Unavailable
from deskhand.runtime.text import clean, shorten
from deskhand.worker.assignment import Misfit
from deskhand.worker.cron import BadTiming

MEDIA_TYPE = "application/problem+json"
MAX_BODY_BYTES = 64 * 1024 * 1024

log = structlog.get_logger()


class Problem(Struct, frozen=True):
    type: str
    title: str
    status: int
    detail: str


def problem(status: int, detail: str) -> Problem:
    return Problem("about:blank", HTTPStatus(status).phrase, status, clean(shorten(detail, 2000)))


def invalid(field: str, why: str) -> ValidationException:
    return ValidationException(f"{field}: {why}")


def respond_with_problem(request: Request[Any, Any, Any], error: Exception) -> Response[Problem]:
    body = _explain(request, error)
    headers = error.headers if isinstance(error, HTTPException) else None
    return Response(body, status_code=body.status, media_type=MEDIA_TYPE, headers=headers)


def _explain(request: Request[Any, Any, Any], error: Exception) -> Problem:
    match error:
        case ValidationException(extra=list(faults)):
            return problem(400, " ".join(_name_the_field(fault) for fault in faults))
        case HTTPException(status_code=404 | 405, detail="Not Found" | "Method Not Allowed"):
            route = f"{request.method} {request.scope['path']}"
            return problem(error.status_code, f"There is no {route}. /schema/openapi.json lists the routes.")
        case HTTPException(status_code=status, detail=detail) if status != 500:
            return problem(status, detail)
        case Misfit() | BadTiming():
            return problem(400, str(error))
        case Denied():
            return problem(403, str(error))
        case Forbidden():
            return problem(409, str(error))
        case Unavailable() | NewerEvent():
            return problem(503, f"The server cannot do that just now; try again. {error}")
        case _:
            log.error("request_crashed", exc_info=error)
            return problem(500, "The server failed on this request. Its log has the cause.")


def _name_the_field(fault: dict[str, str]) -> str:
    field = fault.get("key", "data")
    return f"{'body' if field == 'data' else field}: {fault['message'].rstrip('.')}."
