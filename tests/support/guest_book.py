"""A web form that keeps its own record, and a scripted model that fills it in by looking at the screen."""

import html
import io
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import numpy as np
from PIL import Image

from tests.support.standin import Reply, bash, computer, plan, say, text, verdict

NAME, NOTE = "Test Guest", "año 東京 Привет"
ENTRY = {"name": NAME, "note": NOTE}

# The script can read no text, so each thing that it has to find has a colour of its own.
EMPTY_FIELD, FILLED_FIELD, BUTTON, LISTED = "#fff6d6", "#e3f0ff", "#2456c9", "#d9f7df"
PAGE = f"""<!doctype html><meta charset="utf-8"><title>Guest book</title>
<style>
  body {{ font: 20px sans-serif; width: 560px; margin: 40px auto }}
  input, button, li {{ display: block; box-sizing: border-box; width: 100%; margin: 14px 0; padding: 14px }}
  input, button {{ font: inherit; border: 1px solid #888; background: {FILLED_FIELD} }}
  input:placeholder-shown {{ background: {EMPTY_FIELD} }}
  button {{ background: {BUTTON}; color: white }}
  ul {{ padding: 0 }} li {{ background: {LISTED} }}
</style>
<h1>Guest book</h1>
<form method="post" autocomplete="off">
  <input name="name" placeholder="Name"><input name="note" placeholder="Note"><button>Sign</button>
</form>
"""


class GuestBook(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Pages)
        self.entries = []
        self.address = f"127.0.0.1:{self.server_port}"
        self.task = f"Sign the guest book at http://{self.address}/ as {NAME}, with the note “{NOTE}”."

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        rows = (
            f"<li>{html.escape(each['name'])}: {html.escape(each['note'])}" for each in self.server.entries
        )
        self._send(200, f"{PAGE}<ul>{''.join(rows)}</ul>".encode())

    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode(), keep_blank_values=True)
        self.server.entries.append({field: values[0] for field, values in form.items()})
        self._send(303, b"")

    def _send(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Location", "/")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def signing_script(request):
    """Keeps no state, so it gives the same reply to a request that is sent again after a crash."""
    if request.role == "planner":
        return plan(
            "desktop",
            ("Open the guest book in the browser", "Its form is on the screen"),
            ("Sign it", "The list below the form shows the entry"),
        )
    screen = np.asarray(Image.open(io.BytesIO(request.images[-1])).convert("RGB"))
    step = int(re.findall(r"Step (\d) of 2", request.text)[-1])
    return _judge(screen, step) if request.role == "reflector" else _take_turn(request, screen, step)


def _judge(screen, step):
    if step == 1 and _find(screen, BUTTON):
        return verdict("success", "The form is on the screen.")
    if _find(screen, LISTED):
        return verdict("success", "The list shows the entry.")
    return verdict("retry", "The list shows no entry." if step == 2 else "The form is not on the screen.")


def _take_turn(request, screen, step):
    if not _find(screen, BUTTON):
        return _open_the_page(request)
    if step == 1:
        return say("The guest book is open.")
    if _find(screen, LISTED):
        if "receipt saved" in request.text:
            return say(f"The guest book is signed as {NAME}. The receipt is in receipt.txt.")
        return Reply(bash(f"echo '{NAME}: {NOTE}' > ~/outputs/receipt.txt && echo receipt saved"))
    if "The form was never sent." in _since_restart(request):
        return Reply(computer("wait", duration=0.5))  # It has been sent now, and the page is slow.
    if field := _find(screen, EMPTY_FIELD):
        fill = [computer("type", text=NAME), computer("key", text="Tab"), computer("type", text=NOTE)]
        return Reply(text("Filling in the form."), computer("left_click", coordinate=field), *fill)
    if "The list shows no entry." not in request.text:
        return say("The guest book is signed.")  # A false claim, for the reflector to catch.
    return Reply(text("The form was never sent."), computer("left_click", coordinate=_find(screen, BUTTON)))


def _open_the_page(request):
    if "browser asked" in _since_restart(request):
        return Reply(computer("wait", duration=0.5))
    address = re.search(r"http://\S+/", request.text)[0]
    return Reply(bash(f"xdg-open {address} && echo browser asked"), computer("wait", duration=1))


def _since_restart(request):
    return request.text.rpartition("The desktop restarted.")[2]


def _find(screen, colour):
    """The middle of the topmost wide band of this colour, or None."""
    red, green, blue = bytes.fromhex(colour[1:])
    matches = (screen[..., 0] == red) & (screen[..., 1] == green) & (screen[..., 2] == blue)
    rows = np.flatnonzero(matches.sum(axis=1) > 300)
    return [int(np.flatnonzero(matches[rows[0]]).mean()), int(rows[0]) + 20] if len(rows) else None
