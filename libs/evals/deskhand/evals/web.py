"""One loopback server for every run's site. Their code and state stay here, outside the sandbox."""

import mimetypes
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from email.parser import BytesParser
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qsl, unquote, urlsplit

_MAX_BODY_BYTES = 16 * 2**20


@dataclass(frozen=True)
class Request:
    path: str = ""  # Below the site's address.
    query: dict[str, str] = field(default_factory=dict)
    form: dict[str, str] | None = None  # None unless it is a POST.


@dataclass(frozen=True)
class Response:
    body: bytes
    status: int = 200
    kind: str = "text/html; charset=utf-8"
    headers: dict[str, str] = field(default_factory=dict)


Site = Callable[[Request], Response]
NOT_FOUND = Response(b"There is no such page.", 404, "text/plain")


def redirect(to: str) -> Response:
    return Response(b"", 303, headers={"Location": to})


def static(root: Path, name: str) -> Response:
    with suppress(OSError, ValueError):
        path = (root / name).resolve()
        path = (path / "index.html").resolve() if path.is_dir() else path
        if path.is_relative_to(root.resolve()):
            return Response(path.read_bytes(), kind=mimetypes.guess_type(path)[0] or "text/plain")
    return NOT_FOUND


@dataclass
class Hosted:
    site: Site
    key: str
    url: str
    visits: int = 0
    crash: Exception | None = None


class Sites(ThreadingHTTPServer):
    """Each site lies under a random path, so that one run cannot find another's."""

    request_queue_size = 64

    def __init__(self, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.address = f"127.0.0.1:{self.server_port}"
        self._hosted: dict[str, Hosted] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def add(self, site: Site) -> Hosted:
        key = secrets.token_hex(4)
        self._hosted[key] = Hosted(site, key, f"http://{self.address}/{key}/")
        return self._hosted[key]

    def remove(self, hosted: Hosted) -> None:
        with self._lock:
            self._hosted.pop(hosted.key, None)

    def answer(self, target: str, form: dict[str, str] | None) -> Response:
        url = urlsplit(target)
        key, slash, path = url.path.lstrip("/").partition("/")
        with self._lock:
            if (hosted := self._hosted.get(key)) is None:
                return NOT_FOUND
            if not slash:
                return redirect(f"/{key}/")
            hosted.visits += 1
            try:
                return hosted.site(Request(unquote(path), dict(parse_qsl(url.query)), form))
            except Exception as error:  # noqa: BLE001 - It is kept, so that the run is not scored.
                hosted.crash = error
                return Response(b"The site has failed.", 500, "text/plain")


class _Handler(BaseHTTPRequestHandler):
    server: Sites
    timeout = 60

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        self._send(self.server.answer(self.path, None))

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length) > _MAX_BODY_BYTES:
            return self._send(Response(b"Send a Content-Length of at most 16 MiB.", 413, "text/plain"))
        form = _fields(self.headers.get("Content-Type", ""), self.rfile.read(int(length)))
        return self._send(self.server.answer(self.path, form))

    def _send(self, response: Response) -> None:
        self.send_response(response.status)
        usual = {"Content-Type": response.kind, "Content-Length": len(response.body)}
        for name, value in (usual | {"Cache-Control": "no-store"} | response.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(response.body)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _fields(kind: str, body: bytes) -> dict[str, str]:
    """A name that comes twice, as from ticked boxes, gets its values with commas between."""
    if kind.startswith("multipart/"):
        parts = BytesParser(policy=HTTP).parsebytes(f"Content-Type: {kind}\n\n".encode() + body).iter_parts()
        pairs = [
            (str(part.get_param("name", "", "content-disposition")), part.get_filename() or _text(part))
            for part in parts
        ]
    else:
        pairs = parse_qsl(body.decode(errors="replace"), keep_blank_values=True)
    fields: dict[str, str] = {}
    for name, raw in pairs:
        value = raw.replace("\r\n", "\n").strip()
        fields[name] = f"{fields[name]},{value}" if name in fields else value
    return fields


def _text(part: Any) -> str:
    return bytes(part.get_payload(decode=True) or b"").decode(errors="replace")
