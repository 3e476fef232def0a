"""Signed webhooks, in the Standard Webhooks format."""

import asyncio
import base64
import hmac
import secrets
import time
from http import HTTPStatus

import httpx2
import msgspec

from deskhand.runtime.errors import SetupError
from deskhand.runtime.kept import kept
from deskhand.runtime.settings import Settings, variable
from deskhand.scheduler.notices.message import Message, Undelivered

SECRET_FILE = "webhook-secret"
_PREFIX = "whsec_"
_TIMEOUT_S = 15.0


class Webhook:
    name = "webhook"

    def __init__(self, url: str, settings: Settings) -> None:
        self._url = _checked(url)
        self._key = _key(settings)
        self._tls = httpx2.create_ssl_context()  # Once: it blocks for as long as many fences take.

    async def send(self, message: Message) -> None:
        kind = f"{message.about}.{'ended' if message.status.ended else 'waiting'}"
        body = msgspec.json.encode({"type": kind, "timestamp": message.at, "data": message})
        headers = self._headers(f"msg_{message.id}_{message.version}", body)
        try:
            async with (
                asyncio.timeout(_TIMEOUT_S),
                httpx2.AsyncClient(verify=self._tls, timeout=None, follow_redirects=False) as client,
                client.stream("POST", self._url, content=body, headers=headers) as response,
            ):
                status = response.status_code  # Its body, which may be endless, is never read.
        except TimeoutError:
            raise Undelivered(f"no answer within {_TIMEOUT_S:g} s") from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise Undelivered(f"the connection failed ({type(error).__name__})") from None
        if HTTPStatus.MULTIPLE_CHOICES <= status < HTTPStatus.BAD_REQUEST:
            raise Undelivered(f"it answered {status}, and no redirect is followed. Set its final address")
        if not response.is_success:
            raise Undelivered(f"it answered {status}")

    def _headers(self, message_id: str, body: bytes) -> dict[str, str]:
        timestamp = str(int(time.time()))
        signature = hmac.digest(self._key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
        return {
            "content-type": "application/json",
            "user-agent": "deskhand",
            "webhook-id": message_id,
            "webhook-timestamp": timestamp,
            "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
        }


def _checked(text: str) -> httpx2.URL:
    try:
        url = httpx2.URL(text)
        if url.host and 0 < (url.port or 1) < 2**16:
            return url
    except (httpx2.InvalidURL, ValueError):
        pass
    raise SetupError(
        f"{variable('webhook_url')} is not a URL like https://host/path. "
        "Correct its host and port, and percent-encode any password in it."
    )


def _key(settings: Settings) -> bytes:
    path = settings.data_dir / SECRET_FILE
    secret = settings.webhook_secret or kept(path, _new_secret)
    key = secret.encode()
    if secret.startswith(_PREFIX):
        encoded = secret.removeprefix(_PREFIX).rstrip("=")
        try:
            key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
        except ValueError:
            key = b""
    if not key:
        source = variable("webhook_secret") if settings.webhook_secret else path
        raise SetupError(
            f"{source} does not hold {_PREFIX} and then base64. Remove it to have one generated."
        )
    return key


def _new_secret() -> str:
    return _PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
