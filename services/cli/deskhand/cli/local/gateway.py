"""Asking the api whether it is there and ready."""

import json
import ssl
import urllib.error
import urllib.request
from http.client import HTTPException
from typing import Any
from urllib.parse import urlsplit

from deskhand.runtime.kept import owner_token
from deskhand.runtime.settings import Settings

_TIMEOUT_S = 5.0


def why_not_ready(settings: Settings, *, workers: bool) -> str | None:
    status, body = _get(settings, "/readyz" if workers else "/healthz")
    if status == 200:
        return None
    return str(body.get("detail") or f"it answers with status {status}")


def live_processes(settings: Settings) -> set[tuple[str, int]] | None:
    """Role and pid of each. None unless a deskhand answers and accepts our token."""
    headers = {"Authorization": f"Bearer {owner_token(settings)}"}
    status, body = _get(settings, "/api/v1/services", headers)
    if status != 200 or "items" not in body:
        return None
    return {(item["role"], item["pid"]) for item in body["items"]}


def _get(settings: Settings, path: str, headers: dict[str, str] | None = None) -> tuple[int, dict[str, Any]]:
    try:
        request = urllib.request.Request(settings.server_url + path)
        for name, value in (headers or {}).items():
            request.add_unredirected_header(name, value)
        with _opener(settings).open(request, timeout=_TIMEOUT_S) as response:
            return response.status, _json_object(response.read())
    except urllib.error.HTTPError as refusal:
        with refusal:
            return refusal.code, _json_object(refusal.read())
    except (OSError, HTTPException, ValueError) as error:
        reason = getattr(error, "reason", error)
        if isinstance(reason, ssl.SSLCertVerificationError):
            reason = (
                f"its certificate is not trusted ({reason.verify_message}); SSL_CERT_FILE names an authority"
            )
        return 0, {"detail": str(reason).strip()}


def _opener(settings: Settings) -> urllib.request.OpenerDirector:
    local = not settings.url or urlsplit(settings.url).hostname in ("localhost", "127.0.0.1", "::1")
    return urllib.request.build_opener(urllib.request.ProxyHandler({} if local else None))


def _json_object(raw: bytes) -> dict[str, Any]:
    try:
        body = json.loads(raw)
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}
