"""`replay FILE --open`: hands the page and one export to a browser on this machine."""

import asyncio
import secrets
import shutil
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import click

from deskhand.api.ui.page import BUILT, WebPage
from deskhand.cli.opening import open_in_browser
from deskhand.runtime.errors import SetupError


def view(path: Path, at: int | None) -> None:
    if not (BUILT / "index.html").exists():
        raise SetupError("The page is not built. Run `make setup` in deskhand's source folder.")
    key, page = secrets.token_hex(16), WebPage("'none'")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            with suppress(ConnectionError):
                if secrets.compare_digest(self.path.encode(), f"/export/{key}".encode()):
                    with path.open("rb") as file:
                        self._begin(200, {"content-length": str(path.stat().st_size)})
                        shutil.copyfileobj(file, self.wfile)
                else:
                    answer = asyncio.run(page.answer("GET", self.path.partition("?")[0], ""))
                    self._begin(answer.status, answer.headers)
                    self.wfile.write(answer.body)

        def _begin(self, status: int, headers: dict[str, str]) -> None:
            self.send_response(status)
            for name, value in ({"cache-control": "no-store"} | headers).items():
                self.send_header(name, value)
            self.end_headers()

        def log_message(self, *_: object, **__: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server, suppress(KeyboardInterrupt):
        link = f"http://127.0.0.1:{server.server_port}/ui/replay#file={key}{f'&at={at}' if at else ''}"
        click.echo(link)
        click.echo("Open that in a browser on this machine. Ctrl-C ends it.", err=True)
        open_in_browser(link)
        server.serve_forever()
