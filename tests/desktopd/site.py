"""A web server on the host's loopback, with a page that reports all that happens to it."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from deskhand.events.actions import Bash
from tests.desktopd.seat import eventually

PAGE = b"""<!doctype html><meta charset=utf-8><title>Probe</title>
<body style="margin:0;height:100vh;overflow:hidden;user-select:none">
<textarea autofocus spellcheck=false style="width:500px;height:200px"></textarea>
<div id=lamp style="position:fixed;right:0;bottom:0;width:200px;height:200px;background:#00f"></div>
<script>
const field = document.querySelector("textarea"), events = [];
for (const type of ["mousedown", "mouseup", "mousemove", "wheel", "keydown", "keyup"])
  addEventListener(type, e => events.push({
    type, at: [e.screenX, e.screenY], button: e.button, buttons: e.buttons, count: e.detail, key: e.key,
    ctrl: e.ctrlKey, shift: e.shiftKey, wheel: [Math.sign(e.deltaX ?? 0), Math.sign(e.deltaY ?? 0)],
  }));
for (const type of ["contextmenu", "mousedown"]) addEventListener(type, e => e.preventDefault());
addEventListener("click", e => e.shiftKey && setTimeout(() => lamp.style.background = "#f00", 150));
(async () => {
  for (;;) {
    const body = JSON.stringify({text: field.value, events: events.splice(0)});
    const reply = await (await fetch("/report", {method: "POST", body})).text();
    if (reply) { field.value = ""; field.focus(); events.length = 0; lamp.style.background = "#00f"; }
    await new Promise(done => setTimeout(done, 30));
  }
})();
</script>"""


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"127.0.0.1:{self.server_port}"
        self.requests, self.events, self.text, self.resetting = [], [], None, False
        self.pages, self.closing = {}, threading.Event()

    def page(self, body, *, delay_s=0, status=200, headers=None):
        """Serve `body` at a new address. A delay of None never answers."""
        path = f"/page-{len(self.pages)}"
        self.pages[path] = (
            body.encode(),
            delay_s,
            status,
            headers or {"Content-Type": "text/html;charset=utf-8"},
        )
        return f"http://{self.address}{path}"

    def handle_error(self, *_):
        pass  # A browser that is killed hangs up.

    def seen(self, kind, *fields):
        return [tuple(event.get(name) for name in fields) for event in self.events if event["type"] == kind]

    async def open_in(self, seat):
        await seat.do(Bash(f"xdg-open http://{self.address}/"))
        await eventually(lambda: self.text, "")

        async def shows_page():
            return (await seat.look()).getpixel((1270, 790)) == (0, 0, 255)

        await eventually(shows_page)

    async def reset(self):
        self.resetting = True
        await eventually(lambda: (self.resetting, self.text), (False, ""))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, dict(self.headers)))
        if page := self.server.pages.get(self.path.partition("?")[0]):
            body, delay_s, status, headers = page
            self.server.closing.wait(delay_s)
            self._reply(body, status, headers)
        else:
            self._reply(PAGE if self.path == "/" else b"hello")

    def do_POST(self):
        site, report = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        resetting = site.resetting
        site.text, site.events = (None, []) if resetting else (report["text"], site.events + report["events"])
        if resetting:
            site.resetting = False
        self._reply(b"reset" * resetting)

    def _reply(self, body, status=200, headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with Site() as site:
        threading.Thread(target=site.serve_forever, args=(0.02,), daemon=True).start()
        yield site
        site.closing.set()
        site.shutdown()
