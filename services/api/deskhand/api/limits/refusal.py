"""An answer that is given before any route has seen the request."""

import math

import msgspec
from litestar.types import Scope, Send

from deskhand.api.access import respond
from deskhand.api.problems import MEDIA_TYPE, problem
from deskhand.api.ui.page import Answer


class PastLimit(Exception):
    def __init__(self, status: int, detail: str, retry_after_s: float = 1.0) -> None:
        super().__init__(detail)
        self.status, self.retry_after_s = status, retry_after_s

    async def answer(self, scope: Scope, send: Send) -> None:
        headers = {"content-type": MEDIA_TYPE}
        if self.status == 429:
            headers["retry-after"] = str(math.ceil(self.retry_after_s))
        body = msgspec.json.encode(problem(self.status, str(self)))
        await respond(scope, send, Answer(self.status, headers, body))
