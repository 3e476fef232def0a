"""The server: it checks each request, runs the script and keeps the record."""

from collections.abc import Callable
from functools import partial
from threading import Thread
from typing import Self

from .faults import Fault, HttpError
from .message import compose
from .received import Received
from .rejection import Rejection
from .replies import Reply
from .responses import Response, error_response, render
from .rules import admit
from .usage import PromptCache
from .wire import Exchange, Listener

Script = Callable[[Received], Reply | Fault]

SHUTDOWN_POLL_S = 0.02


class StandIn:
    """Serves `POST /v1/messages` on a free loopback port for the length of a `with` block.

    The script runs on the request's own thread, so it may block. If it raises, the client gets
    a 400, which it will not retry, and the exception is raised again when the block ends.
    """

    def __init__(self, script: Script, key: str = "test-key") -> None:
        self.script = script
        self.key = key
        self.received: list[Received] = []  # Every valid request.
        self.answered: list[Received] = []  # Those that were sent a whole reply.
        self.rejections: list[str] = []  # Why each invalid request was refused.
        self.unauthorized: list[str] = []  # The same, for a wrong or missing key.
        self._failures: list[BaseException] = []
        self._cache = PromptCache()

    def __enter__(self) -> Self:
        self._listener = Listener(self._serve)
        self.url = f"http://127.0.0.1:{self._listener.server_address[1]}"
        Thread(target=self._listener.serve_forever, args=(SHUTDOWN_POLL_S,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.shutdown()
        self._listener.server_close()
        if self._failures:
            raise self._failures[0]

    def _serve(self, exchange: Exchange, raw: bytes) -> None:
        try:
            response, answers = self._respond(exchange, raw)
        except BaseException as failure:  # noqa: BLE001 - pytest.fail raises no Exception.
            self._failures.append(failure)
            error = HttpError(400, "invalid_request_error", f"The stand-in's script failed: {failure!r}")
            response, answers = error_response(error), None
        if answers:
            self._answer(exchange, answers, response)
        else:
            exchange.send(response)

    def _respond(self, exchange: Exchange, raw: bytes) -> tuple[Response, Received | None]:
        """The response, with the request that it answers unless it is a fault."""
        try:
            body = admit(f"{exchange.command} {exchange.path}", exchange.headers, raw, self.key)
        except Rejection as rejection:
            return self._refuse(rejection), None
        request = Received(body, raw, exchange.headers)
        self.received.append(request)
        outcome = self.script(request)
        composer = partial(compose, body=body, cache=self._cache)
        response = render(outcome, composer, streamed=body.get("stream", False))
        return response, request if isinstance(outcome, Reply) else None

    def _refuse(self, rejection: Rejection) -> Response:
        (self.unauthorized if rejection.status == 401 else self.rejections).append(rejection.message)
        return error_response(HttpError(rejection.status, rejection.type, rejection.message))

    def _answer(self, exchange: Exchange, request: Received, response: Response) -> None:
        try:
            # Noted first, so that a test which holds the reply also finds it in `answered`.
            exchange.send(response, before_last_write=lambda: self.answered.append(request))
        except ConnectionError:
            if request in self.answered:
                self.answered.remove(request)
