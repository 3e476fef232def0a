"""Requests, pages and problems: what is the same for every route."""

import base64
import json
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

import httpx2
import msgspec

from deskhand.client.errors import ApiError, Unreachable
from deskhand.events.views import Page

T = TypeVar("T")

_RETRY_S = 0.2


class Transport:
    def __init__(self, url: str, token: str, patience_s: float) -> None:
        self.url = url
        self._patience_s = patience_s
        is_local = urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
        self._http = httpx2.Client(
            base_url=f"{url}/api/v1",
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=httpx2.Timeout(60, connect=5),
            trust_env=not is_local,  # A proxy cannot reach this machine's loopback.
            # Certificates are slow to load. A context with none trusts nobody.
            verify=(
                ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
                if is_local and url.startswith("http:")
                else httpx2.create_ssl_context()
            ),
        )

    def close(self) -> None:
        self._http.close()

    @contextmanager
    def open(self, method: str, path: str, **options: Any) -> Iterator[httpx2.Response]:
        try:
            with closing(self._admitted(method, path, options)) as response:
                if not response.is_success:
                    raise ApiError(response.status_code, _detail(response))
                yield response
        except httpx2.TransportError as error:
            fix = "Start it with `deskhand up`, or set DESKHAND_URL."
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                fix = "If its certificate is from an authority of your own, name that one in SSL_CERT_FILE."
            raise Unreachable(f"No answer from {self.url}: {error}. {fix}") from error

    def _admitted(self, method: str, path: str, options: dict[str, Any]) -> httpx2.Response:
        """A 429 has done nothing, so any request may be sent again."""
        deadline = time.monotonic() + self._patience_s
        while True:
            response = self._http.send(self._http.build_request(method, path, **options), stream=True)
            if response.status_code != 429 or (left_s := deadline - time.monotonic()) <= 0:
                return response
            response.read()  # To its end, so that the connection is kept.
            asked = response.headers.get("retry-after", "")
            time.sleep(min(max(int(asked), _RETRY_S) if asked.isdecimal() else 1, left_s))

    def post(self, path: str, kind: type[T], body: Mapping[str, Any], headers: Mapping[str, str] = {}) -> T:
        given = {name: value for name, value in body.items() if value is not None}
        return self.send("POST", path, kind, given, headers)

    def patch(self, path: str, kind: type[T], body: Mapping[str, Any]) -> T:
        """None leaves a field as it is."""
        return self.send("PATCH", path, kind, {name: v for name, v in body.items() if v is not None})

    def delete(self, path: str, **query: object) -> None:
        with self.open("DELETE", path, params={name: v for name, v in query.items() if v is not None}):
            pass

    def send(
        self, method: str, path: str, kind: type[T], body: Mapping[str, Any], headers: Mapping[str, str] = {}
    ) -> T:
        # The standard encoder escapes broken text, so that the server can name its field.
        content = json.dumps(body, default=_plain)
        with self.open(
            method, path, content=content, headers={"Content-Type": "application/json", **headers}
        ) as reply:
            return msgspec.json.decode(reply.read(), type=kind)

    def get(self, path: str, kind: type[T], **query: object) -> T:
        def once() -> T:
            params = {name: value for name, value in query.items() if value is not None}
            with self.open("GET", path, params=params) as response:
                return msgspec.json.decode(response.read(), type=kind)

        return self.persist(once)

    def items(self, path: str, kind: type[T], **query: object) -> Iterator[T]:
        cursor: str | None = None
        while True:
            page: Page[T] = self.get(path, Page[kind], cursor=cursor, **query)  # type: ignore[valid-type]
            yield from page.items
            if (cursor := page.next) is None:
                return

    def persist(self, attempt: Callable[[], T]) -> T:
        """Ride out a restart of the server, for a request that is safe to repeat."""
        deadline = time.monotonic() + self._patience_s
        while True:
            try:
                return attempt()
            except (Unreachable, ApiError) as error:
                if not is_passing(error) or time.monotonic() >= deadline:
                    raise
            time.sleep(_RETRY_S)


def _plain(value: object) -> object:
    if isinstance(value, msgspec.Struct):
        return msgspec.to_builtins(value)
    return dict(value) if isinstance(value, Mapping) else str(value)


def attachments(files: Mapping[str, bytes]) -> list[dict[str, str]]:
    return [{"name": name, "base64": base64.b64encode(data).decode()} for name, data in files.items()]


def path_of(*parts: str) -> str:
    return "".join(f"/{quote(part or '-', safe='', errors='replace')}" for part in parts)


def is_passing(error: Unreachable | ApiError) -> bool:
    return isinstance(error, Unreachable) or error.status in (429, 502, 503, 504)


def _detail(response: httpx2.Response) -> str:
    try:
        return str(json.loads(response.read())["detail"])
    except (ValueError, LookupError, TypeError):
        if response.status_code == 413:
            return "A proxy before the server refuses a body this large. Have it allow 64 MiB."
        return (
            f"{response.url} answered {response.status_code}, and not as deskhand does. Check DESKHAND_URL."
        )
