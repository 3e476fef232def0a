"""One HTTP exchange on one connection."""

import socket
import time
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from .responses import Response

REPEAT_S = 0.02
LAST_CHUNK = b"0\r\n\r\n"
TORN_CHUNK = b"400\r\nevent: content_blo"  # Promises 1,024 bytes.


class Listener(ThreadingTCPServer):
    daemon_threads = True  # A script that is still blocked must not hold up the end of a test.
    request_queue_size = 256

    def __init__(self, serve: Callable[["Exchange", bytes], None]) -> None:
        super().__init__(("127.0.0.1", 0), Exchange)
        self.serve = serve


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Listener

    def handle(self) -> None:
        with suppress(ConnectionError):  # Tests kill clients at any moment.
            self.handle_one_request()

    def do_POST(self) -> None:
        length = int(self.headers.get("content-length", 0))
        raw = self.rfile.read(length)
        if len(raw) == length:  # Less is a client that died while sending, not a bad request.
            self.server.serve(self, raw)

    do_GET = do_POST

    def log_message(self, format: str, *args: object) -> None:
        pass

    def send(self, response: Response, before_last_write: Callable[[], None] = lambda: None) -> None:
        """Write the response, or raise `ConnectionError` if the client has hung up."""
        self._send_head(response)
        chunks = [b"%x\r\n%b\r\n" % (len(chunk), chunk) for chunk in response.chunks]
        for chunk in chunks[:-1]:
            self.wfile.write(chunk)
        while response.endless:
            self.wfile.write(chunks[-1])
            time.sleep(REPEAT_S)
        self._require_listener()
        before_last_write()
        self.wfile.write(b"".join(chunks[-1:]) + (TORN_CHUNK if response.torn else LAST_CHUNK))

    def _send_head(self, response: Response) -> None:
        self.send_response(response.status)
        self.send_header("content-type", response.content_type)
        self.send_header("transfer-encoding", "chunked")
        self.send_header("connection", "close")  # So that no idle connection outlives the server.
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _require_listener(self) -> None:
        # A write to a closed connection can still succeed; a read tells at once.
        with suppress(BlockingIOError):
            if not self.connection.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT):
                raise ConnectionResetError
