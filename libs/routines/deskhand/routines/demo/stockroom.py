"""The demo's application. It runs inside a sandbox, on the standard library alone.

stockroom.py start       serves it in the background
stockroom.py has CODE    exits 0 if the running application has that product
"""

import json
import os
import sys
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ADDRESS = ("127.0.0.1", 8750)


class Stockroom(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(ADDRESS, Handler)
        self.page = Path(__file__).with_suffix(".html").read_bytes()
        self.products: dict[str, dict[str, str]] = {}

    def add(self, product: dict[str, str]) -> tuple[int, dict[str, str]]:
        product["shelf"] = f"{product['category'][:1]}-{len(self.products) + 101}"
        if self.products.setdefault(product["code"], product) is not product:
            return 409, {"problem": f"There is a product with the code {product['code']} already."}
        return 201, product


class Handler(BaseHTTPRequestHandler):
    server: Stockroom

    def do_GET(self) -> None:
        if self.path == "/products":
            self._answer(200, json.dumps(list(self.server.products.values())).encode())
        else:
            self._answer(200, self.server.page, "text/html; charset=utf-8")

    def do_POST(self) -> None:
        status, said = self.server.add(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self._answer(status, json.dumps(said).encode())

    def _answer(self, status: int, body: bytes, kind: str = "application/json") -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body)


def codes() -> list[str]:
    connection = HTTPConnection(*ADDRESS, timeout=10)
    connection.request("GET", "/products")
    return [product["code"] for product in json.load(connection.getresponse())]


def start() -> None:
    """It listens by the time that this returns. Starting it twice does no harm."""
    try:
        codes()
    except ConnectionRefusedError:
        server = Stockroom()
        if os.fork() == 0:
            os.setsid()
            for stream in range(3):
                os.dup2(os.open(os.devnull, os.O_RDWR), stream)
            server.serve_forever()


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["start"]:
            start()
        case ["has", code]:
            sys.exit(0 if code in codes() else f"The stockroom has no product {code}.")
        case _:
            sys.exit(__doc__)
