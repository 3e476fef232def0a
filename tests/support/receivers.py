"""Local servers that take webhooks and mail, and keep what they got."""

import email
import email.policy
import json
from contextlib import contextmanager
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Thread


@dataclass
class Post:
    path: str
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class _Posts(BaseHTTPRequestHandler):
    def do_POST(self):
        post = Post(self.path, self.headers, self.rfile.read(int(self.headers["content-length"])))
        status = self.server.answer(post)
        self.server.got.append(post)
        self.send_response(status)
        self.send_header("location", "/elsewhere")
        self.send_header("content-length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


class _Mail(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                data = b"".join(each.removeprefix(b".") for each in iter(self.rfile.readline, b".\r\n"))
                self.server.got.append(email.message_from_bytes(data, policy=email.policy.default))
            self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")


def http_receiver(answer=lambda _: 200):
    """`answer` gives the status for a post, and may block."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Posts)
    server.answer = answer
    return _serving(server)


def mail_receiver():
    return _serving(ThreadingTCPServer(("127.0.0.1", 0), _Mail))


@contextmanager
def _serving(server):
    server.got, server.address, server.daemon_threads = [], f"127.0.0.1:{server.server_address[1]}", True
    Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    with server:
        try:
            yield server
        finally:
            server.shutdown()
