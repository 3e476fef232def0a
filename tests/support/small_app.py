"""A web app for a task to write into its sandbox. It needs only the standard library."""

import base64
import hashlib
import json
import sys
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


class App(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        if self.path == "/socket":
            self.shout_back()
        elif self.path == "/headers":
            self.answer(200, json.dumps(dict(self.headers)).encode())
        elif self.path == "/log-in":
            self.answer(200, b"", **{"Set-Cookie": "visitor=known; Path=/; SameSite=Lax"})
        elif self.path == "/away":
            self.answer(302, b"", Location=f"http://{self.headers['Host']}/here")
        elif self.path == "/endless":
            self.send_response(200)
            self.end_headers()
            while True:
                self.wfile.write(bytes(65536))
        else:
            super().do_GET()

    def do_POST(self):
        self.answer(200, self.rfile.read(int(self.headers["Content-Length"])))

    def answer(self, status, body, **headers):
        self.send_response(status)
        for name, value in (headers if status == 101 else {"Content-Length": len(body), **headers}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def shout_back(self):
        proof = self.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        accept = {"Sec-WebSocket-Accept": base64.b64encode(hashlib.sha1(proof.encode()).digest()).decode()}
        self.answer(101, b"", Upgrade="websocket", Connection="Upgrade", **accept)
        while head := self.rfile.read(6):
            text = bytes(byte ^ head[2 + n % 4] for n, byte in enumerate(self.rfile.read(head[1] & 127)))
            self.wfile.write(bytes([head[0], len(text)]) + text.upper())
            if head[0] == 0x88:
                break
        self.close_connection = True


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), App)
    print("Serving", flush=True)
    server.serve_forever()
