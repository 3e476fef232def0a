"""A site that lets in only who gives the password and the current one-time code."""

import base64
import hmac
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

PASSWORD = 'tr0ub4dor & "h0rse"/ñ+9'
SEED = "jbsw y3dp ehpk 3pxp krug kidr ovuw g2za"
KEYS = "{{secret:SITE_PASSWORD}}\t{{totp:SITE_SEED}}\n"  # Typed on the fresh page, these sign in.
FORM = """<!doctype html><meta charset="utf-8"><title>Sign in</title>
<form method="post" action="/login" autocomplete="off">
  <input name="password" type="password" aria-label="Password" autofocus>
  <input name="code" aria-label="Code"><button>Sign in</button>
</form>"""


def code_at(seed, moment):
    """RFC 6238, by itself, so that the product's library is checked against something else."""
    key = base64.b32decode(seed.replace(" ", ""), casefold=True)
    digest = hmac.digest(key, int(moment // 30).to_bytes(8), "sha1")
    start = digest[-1] & 15
    return f"{(int.from_bytes(digest[start : start + 4]) & 0x7FFFFFFF) % 10**6:06}"


class LoginSite(ThreadingHTTPServer):
    """`attempts` has True for each sign-in that was let in, and False for each other."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Pages)
        self.attempts, self.pages = [], {}
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.address}/"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(200, self.server.pages.get(self.path, FORM))

    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        codes = [[code_at(SEED, time.time() - ago)] for ago in (0, 30)]
        is_right = form.get("password") == [PASSWORD] and form.get("code") in codes
        self.server.attempts.append(is_right)
        # As a careless site would, it shows what it was sent.
        welcome = f"<title>Welcome</title><p>Signed in with {PASSWORD.replace('&', '&amp;')}"
        self._send(200 if is_right else 403, welcome if is_right else f"{FORM}<p>Wrong password or code.")

    def _send(self, status, page):
        body = page.encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
