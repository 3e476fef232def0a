"""The application that tasks work on. It counts every effect for itself, and takes none for a repeat.

`POST /count/NAME` is an effect, and so is the tool `count` of the MCP server at /mcp. `POST /gate/NAME` has
none: it keeps a command waiting just before its effect, while a person stops the task.
"""

import json
import socket
import struct
import threading
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.chaos.serving import serving

_SO_TIMESTAMPNS = 35
_LONGEST_WAIT_S = 30
_TOOL = {"name": "count", "inputSchema": {"type": "object", "properties": {"effect": {"type": "string"}}}}


class Application:
    def __init__(self, held, namespaces):
        """It answers at one address everywhere, so a machine that is cut off can still do harm."""
        self.effects = []  # The name of each, and when it arrived.
        self.reached = set()  # Effects that a task has had, or waits at the gate for.
        self.unanswered = []
        self._gates = defaultdict(threading.Event)
        self._holds, self._changed = 0, threading.Condition()
        own = _Server(self, 0)
        self.address = f"127.0.0.1:{own.server_port}"
        for server in (own, *(each.call(partial(_Server, self, own.server_port)) for each in namespaces)):
            held.enter_context(serving(server))

    @contextmanager
    def holding(self):
        """Effects are counted and not answered: the worst moment for a crash."""
        with self._changed:
            self._holds += 1
        try:
            yield
        finally:
            with self._changed:
                self._holds -= 1
                self._changed.notify_all()

    def open_gate(self, name):
        self._gate(name).set()

    def wait_at_gate(self, name):
        self.reached.add(name)
        self._gate(name).wait(_LONGEST_WAIT_S)

    def count(self, name, arrived):
        with self._changed:
            self.effects.append((name, arrived))
            self.reached.add(name)
            self.unanswered.append(name)
            self._changed.wait_for(lambda: not self._holds, _LONGEST_WAIT_S)
            self.unanswered.remove(name)

    def _gate(self, name):
        with self._changed:
            return self._gates[name]


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, application, port):
        super().__init__(("127.0.0.1", port), _Exchange)
        self.socket.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMPNS, 1)
        self.application = application


class _Exchange(BaseHTTPRequestHandler):
    def handle(self):
        with suppress(ConnectionError):
            # The kernel's time, since this thread may get its turn long after the request came.
            _, notes, *_ = self.connection.recvmsg(1, 64, socket.MSG_PEEK)
            seconds, nanoseconds = struct.unpack("ll", notes[0][2]) if notes else (time.time(), 0)
            self._arrived = seconds + nanoseconds / 1e9
            super().handle()

    def do_POST(self):
        application, (*_, what, name) = self.server.application, self.path.split("/")
        if what == "gate":
            application.wait_at_gate(name)
        elif what == "count":
            application.count(name, self._arrived)
        else:
            return self._speak_mcp()
        return self._send(200, {what: name})

    def do_GET(self):
        self._send(405, {})

    def _speak_mcp(self):
        length = int(self.headers["content-length"])
        if len(body := self.rfile.read(length)) < length:
            return
        if "id" not in (request := json.loads(body)):
            self._send(202, {})
        else:
            self._send(200, {"jsonrpc": "2.0", "id": request["id"]} | self._answer(request))

    def _answer(self, request):
        match request["method"]:
            case "initialize":
                about = {"serverInfo": {"name": "application", "version": "1"}, "capabilities": {"tools": {}}}
                return {"result": {"protocolVersion": "2025-03-26"} | about}
            case "tools/list":
                return {"result": {"tools": [_TOOL]}}
            case "tools/call":
                self.server.application.count(request["params"]["arguments"]["effect"], self._arrived)
                return {"result": {"content": [{"type": "text", "text": "Counted."}]}}
        return {"error": {"code": -32601, "message": "Method not found"}}

    def _send(self, status, content):
        body = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
