"""Links to previews. Each port of each task has an origin of its own, and a signed pass opens it."""

import hmac
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from deskhand.api.credentials import NAMED_TOKEN
from deskhand.api.live.watched import Watched
from deskhand.api.proxies import origin_of
from deskhand.events.values import OWNER
from deskhand.runtime.errors import SetupError

ENTRANCE = "/.deskhand/enter/"


class Pass(Struct, frozen=True, array_like=True):
    watched: Watched
    port: int
    expires: int  # Seconds since 1970.
    actor: str = OWNER  # It works only while they could make it.


class Passes:
    """Nothing is stored, so every gateway with the same token honours the same links."""

    def __init__(self, url: str, token: str) -> None:
        self._base, self._token = urlsplit(url.lower()), token.encode()
        if self._base.path.strip("/") or _is_address(self._base.hostname or ""):
            raise SetupError(
                "DESKHAND_PREVIEW_URL needs a name and no path, since each preview is a subdomain of it. "
                "Give one such as https://preview.example.com, with a wildcard DNS record."
            )
        self._base = urlsplit(origin_of(url))
        self.is_secure = self._base.scheme == "https"
        self.origins = f"{self._base.scheme}://*.{self._base.netloc}"

    def origin(self, pass_: Pass) -> str:
        label = self._sign(b"origin", msgspec.msgpack.encode([pass_.watched, pass_.port]))[:24]
        return f"{self._base.scheme}://{label}.{self._base.netloc}"

    def link(self, pass_: Pass) -> str:
        body = urlsafe_b64encode(msgspec.msgpack.encode(pass_)).rstrip(b"=")
        return f"{self.origin(pass_)}{ENTRANCE}{body.decode()}.{self._sign(b'pass', body)}"

    def check(self, text: str, host: str) -> Pass | None:
        """None unless it is ours, is for this very host, and has not expired."""
        body, _, signature = text.encode().partition(b".")
        if not hmac.compare_digest(signature, self._sign(b"pass", body).encode()):
            return None
        pass_ = msgspec.msgpack.decode(urlsafe_b64decode(body + b"=="), type=Pass)
        is_here = urlsplit(self.origin(pass_)).hostname == host.lower().partition(":")[0]
        return pass_ if is_here and time.time() < pass_.expires else None

    def could_name_one(self, host: str) -> bool:
        return host.lower().partition(":")[0].endswith(f".{self._base.hostname}")

    def reveals_token(self, value: bytes) -> bool:
        return self._token in value.split() or bool(NAMED_TOKEN.search(value.decode("latin-1")))

    def _sign(self, purpose: bytes, body: bytes) -> str:
        return hmac.new(self._token, b"preview %b %b" % (purpose, body), "sha256").hexdigest()[:32]


def _is_address(host: str) -> bool:
    with suppress(ValueError):
        return bool(ip_address(host))
    return False
