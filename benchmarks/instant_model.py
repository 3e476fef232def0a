"""A model that answers at once and reads nothing, so that a benchmark times deskhand alone."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_TEXTS = {
    "planner": json.dumps({"intent": "desktop", "steps": [{"goal": "Go on", "check": "It went on"}]}),
    "reflector": json.dumps({"verdict": "success", "reason": "It went on."}),
    "summarizer": "It went on.",
    "executor": "Done.",
}


class InstantModel(ThreadingHTTPServer):
    """Gives the executor one of `calls` in each turn, and notes when each request had arrived."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Replies)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls, self.arrivals, self.on_request = iter(()), [], lambda role: None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def times(self, role):
        return [at for each, at in self.arrivals if each == role]


class _Replies(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_POST(self):
        role = role_of(self.rfile.read(int(self.headers["Content-Length"]))[:20_000])
        self.server.arrivals.append((role, time.perf_counter()))
        self.server.on_request(role)
        call = next(self.server.calls, None) if role == "executor" else None
        self.wfile.write(answer(role, call and call | {"id": f"toolu_{len(self.server.arrivals)}"}))

    def log_message(self, *_):
        pass


def answer(role, call=None):
    events = [
        {"type": "message_start", "message": {"usage": {"input_tokens": 1, "output_tokens": 1}}},
        {
            "type": "content_block_start",
            "index": 0,
            "content_block": call or {"type": "text", "text": _TEXTS[role]},
        },
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}},
        {"type": "message_stop"},
    ]
    body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()
    head = f"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nContent-Length: {len(body)}\r\n\r\n"
    return head.encode() + body


def role_of(start):
    marks = {b'"tools":': "executor", b'"verdict":': "reflector", b'"intent":': "planner"}
    return next((role for mark, role in marks.items() if mark in start), "summarizer")
