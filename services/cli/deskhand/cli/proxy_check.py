"""For `deskhand doctor`: whether a proxy at DESKHAND_URL lets through all that the page needs."""

from collections.abc import Callable
from urllib.parse import urlsplit

import httpx2
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import connect

from deskhand.runtime.errors import SetupError
from deskhand.runtime.kept import owner_token
from deskhand.runtime.settings import Settings

_TIMEOUT_S = 15
_BODY_BYTES = 2 * 2**20  # More than nginx takes unless it is told to.


def check_proxy(settings: Settings) -> str:
    if not settings.server_url.startswith("https:"):
        return "not checked, since DESKHAND_URL is not https"
    checks: list[Callable[[Settings, httpx2.Client], str | None]] = [_uploads, _sockets, _previews]
    with httpx2.Client(timeout=_TIMEOUT_S, verify=httpx2.create_ssl_context(), trust_env=False) as http:
        problems = [problem for check in checks if (problem := check(settings, http))]
    if problems:
        raise SetupError("\n".join(problems))
    return "passes uploads and WebSockets" + (
        ", and previews" if settings.preview_url else "; previews need DESKHAND_PREVIEW_URL here"
    )


def _signed(settings: Settings) -> dict[str, str]:
    return {"Authorization": f"Bearer {owner_token(settings)}"}


def _uploads(settings: Settings, http: httpx2.Client) -> str | None:
    headers = _signed(settings) | {"Origin": settings.server_url, "Content-Type": "application/json"}
    try:  # Spaces are no task, so the gateway reads them and refuses.
        answer = http.post(f"{settings.server_url}/api/v1/tasks", content=b" " * _BODY_BYTES, headers=headers)
    except httpx2.TransportError as error:
        return f"An upload does not get through: {error}. Check the proxy, and its limit on bodies."
    if answer.status_code == 413:
        return "The proxy refuses a body of 2 MiB. Allow 64 MiB (nginx: client_max_body_size)."
    if answer.headers.get("content-type") != "application/problem+json":
        return f"The proxy answers {answer.status_code} itself. Check where it finds the gateways."
    return None if answer.status_code == 400 else str(answer.json()["detail"])


def _sockets(settings: Settings, _: httpx2.Client) -> str | None:
    url = f"ws{settings.server_url.removeprefix('http')}/ui/live/tasks"
    try:
        with connect(url, additional_headers=_signed(settings), open_timeout=_TIMEOUT_S, proxy=None):
            return None
    except InvalidStatus as refusal:
        if refusal.response.status_code in (401, 403):
            return None  # The gateway's own refusal, which another check explains.
        cause = f"status {refusal.response.status_code}"
    except (OSError, WebSocketException) as error:
        cause = str(error)
    return f"A WebSocket does not get through ({cause}). Have the proxy pass on Upgrade and Connection."


def _previews(settings: Settings, http: httpx2.Client) -> str | None:
    if not settings.preview_url:
        return None
    base = urlsplit(settings.preview_url)
    name, host = f"doctor.{base.hostname}", f"doctor.{base.netloc}"
    dialled = host.replace(name, "localhost") if name.endswith(".localhost") else host  # As browsers do.
    try:
        answer = http.get(
            f"{base.scheme}://{dialled}/", headers={"Host": host}, extensions={"sni_hostname": name}
        )
    except httpx2.TransportError as error:
        return f"Previews are out of reach: {error}. *.{base.hostname} needs DNS and a certificate."
    if answer.text.startswith("This preview needs a link"):
        return None
    return (
        f"*.{base.hostname} does not lead to previews (status {answer.status_code}). "
        "Have the proxy send it to DESKHAND_PREVIEW_PORT, and pass Host on."
    )
