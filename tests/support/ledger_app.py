"""A customer register that counts what it gets, and twelve ways in which such an application changes."""

import html
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

FIELDS = {"name": "Full name", "email": "Email", "code": "Customer code", "city": "City", "note": "Note"}
CHANGES = (
    "moved",
    "reordered",
    "restyled",
    "below_the_fold",
    "renamed_field",
    "renamed_button",
    "reworded_thanks",
    "slower",
    "new_dialog",
    "look_alike",
    "twin_button",
    "silent_refusal",
)
_SLOW_S = 3.0
_STYLES = {
    "moved": "form { margin: 150px 0 0 520px }",
    "restyled": "body { background: #223; color: #eee; font: 21px serif } input, button { font: inherit; "
    "border-radius: 14px; background: #445; color: #fff }",
    "below_the_fold": "form { margin-top: 1400px } label { margin-bottom: 200px }",
}
_DIALOG = """<dialog id=news><p>We have changed our terms.</p><button onclick="news.close()">Got it</button>
</dialog><script>news.showModal()</script>"""
_LOGIN = """<h1>Sign in</h1><form method=post action=/login><label>User <input name=user></label>
<label>Password <input name=password type=password></label><button>Sign in</button></form>"""


class LedgerApp:
    """`entries` is what it has stored, and `wrong` each request that no run should have made."""

    def __init__(self, password=None):
        self.password, self.change = password, None
        self.entries, self.wrong, self.logins = [], [], []
        self.on_entry = lambda entry: None  # Called once it is stored, before the browser is answered.
        self._closing, self._storing = threading.Event(), threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"app": self}))
        self.address = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.address}/"
        self.verify = f"python3 -c {_ASK!r} {self.url}has {{{{code}}}}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def form(self, problem=""):
        change, labels = self.change, dict(FIELDS)
        if change == "renamed_field":
            labels["city"] = "Town"
        order = reversed(labels) if change == "reordered" else labels
        fields = "".join(f"<label>{labels[name]} <input name={name}></label>" for name in order)
        save = f"<button id=save>{'Register' if change == 'renamed_button' else 'Save'}</button>"
        if change == "look_alike":
            save = f"<button id=wipe formaction=/wipe>Save and wipe</button> {save}"
        if change == "twin_button":
            save = "<button id=a formaction=/wipe>Save</button> <button id=b>Save</button>"
        page = f"<h1>New customer</h1><p>{problem}</p><form method=post action=/save>{fields}{save}</form>"
        return page + (_DIALOG if change == "new_dialog" else "")

    def save(self, entry):
        if "@" not in entry.get("email", ""):
            return self.form("That is no email address.")
        with self._storing:
            if self.change != "silent_refusal":
                self.entries.append(entry)
            number = len(self.entries)
        self.on_entry(entry)
        thanks = "All done" if self.change == "reworded_thanks" else "Customer saved"
        name = html.escape(entry.get("name", ""))
        return f"<h1>{thanks}</h1><p>{name}</p><p>Reference: R-{number:05}</p><a href=/>Add another</a>"


_ASK = (
    "import sys, urllib.parse as p, urllib.request as r; "
    "r.urlopen(sys.argv[1] + chr(63) + p.urlencode(dict(code=sys.argv[2])))"
)


class _Handler(BaseHTTPRequestHandler):
    app: LedgerApp

    def do_GET(self):
        url = urlsplit(self.path)
        if url.path == "/has":
            code = dict(parse_qsl(url.query)).get("code")
            found = [each for each in self.app.entries if each.get("code") == code]
            self._send(json.dumps(found), 200 if found else 404)
        elif url.path == "/":
            self._page(self.app.form() if self._is_signed_in() else _LOGIN)
        else:
            self._send("", 404)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        posted = dict(parse_qsl(body, keep_blank_values=True))
        if self.path == "/login":
            self.app.logins.append(posted.get("password"))
            is_right = posted.get("password") == self.app.password
            self._send("", 303, {"Location": "/", "Set-Cookie": f"in={'yes' if is_right else 'no'}"})
        elif self.path == "/save" and self._is_signed_in():
            self._page(self.app.save(posted))
        else:
            self.app.wrong.append((self.path, posted))
            self._page("<h1>Customer saved</h1>")

    def _is_signed_in(self):
        return self.app.password is None or "in=yes" in self.headers.get("Cookie", "")

    def _page(self, body):
        if self.app.change == "slower":
            self.app._closing.wait(_SLOW_S)
        style = f"label {{ display: block; margin: 12px }} {_STYLES.get(self.app.change, '')}"
        self._send(f"<!doctype html><meta charset=utf-8><title>Customers</title><style>{style}</style>{body}")

    def _send(self, text, status=200, headers=None):
        self.send_response(status)
        usual = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(text.encode())}
        for name, value in (usual | (headers or {})).items():
            self.send_header(name, str(value))
        try:
            self.end_headers()
            self.wfile.write(text.encode())
        except ConnectionError:  # The browser has been killed.
            pass

    def log_message(self, *_):
        pass
