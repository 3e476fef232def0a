"""From what a person has entered to the settings that would use it."""

import asyncio
import os
import re

import msgspec
from litestar.exceptions import HTTPException
from msgspec import Struct
from msgspec.structs import replace

from deskhand.api.briefs import checked_model
from deskhand.api.problems import invalid
from deskhand.events.values import MODEL_ROLES, Role
from deskhand.llm.model_table import FILE_SETTING, host_of, load_table
from deskhand.llm.models import Model, configured, configured_models
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings, variable

_NO_MODELS: dict[str, str | None] = dict.fromkeys(["model", *(f"{role}_model" for role in MODEL_ROLES)])
_TRIAL_TIMEOUT_S, _LIST_TIMEOUT_S, _MAX_LIST_BYTES = 240.0, 8.0, 4 * 2**20


class Choice(Struct, frozen=True):
    settings: Settings
    model: Model
    variables: dict[str, str | None]  # None for one that must not be set.


class _Served(Struct):
    id: str


class _Listing(Struct):
    data: list[_Served] | None


def anthropic(settings: Settings, key: str) -> Choice:
    if not (checked := _checked_key(key, "anthropic_key")):
        raise invalid("anthropic_key", "it is empty. Paste a key from Anthropic's console.")
    changes: dict[str, str | None] = {"anthropic_api_key": checked}
    models = configured_models(settings)
    users = [role for role, model in models.items() if model.key_variable == variable("anthropic_api_key")]
    role = users[0] if users and Role.EXECUTOR not in users else Role.EXECUTOR
    return _choice(settings, changes if users else changes | _NO_MODELS, role)


def own_server(settings: Settings, address: str, name: str, key: str | None) -> Choice:
    url, key = _checked_url(address), _checked_key(key, "key")
    if url == (settings.openai_base_url or "").rstrip("/"):
        key = key or settings.openai_api_key
    else:
        _require_no_secret_follows(settings)
    model = checked_model(f"openai/{name.strip().removeprefix('openai/')}", "model")
    choice = _choice(settings, _NO_MODELS | {"model": model, "openai_base_url": url, "openai_api_key": key})
    if choice.model.base_url != url:
        raise SetupError(f"{model} has another `base_url` under {choice.model.place}. Change it there.")
    return choice


async def served_at(address: str, key: str | None) -> list[str]:
    import httpx2

    url, key = _checked_url(address), _checked_key(key, "key")
    headers, body = {"Authorization": f"Bearer {key}"} if key else {}, b""
    try:
        async with (
            asyncio.timeout(_LIST_TIMEOUT_S),
            httpx2.AsyncClient(timeout=None) as client,
            client.stream("GET", f"{url}/models", headers=headers) as response,
        ):
            async for chunk in response.aiter_bytes():
                if len(body := body + chunk) > _MAX_LIST_BYTES:
                    break
        return sorted({each.id for each in msgspec.json.decode(body, type=_Listing).data or []})
    except (httpx2.HTTPError, httpx2.InvalidURL, TimeoutError):
        why = f"Nothing answers at {url}. Check the address, and that the server is running."
    except (msgspec.DecodeError, UnicodeError):
        why = f"{url}/models is not a list of models. Most servers' addresses end in /v1."
        why = "The server wants a key, or another one." if response.status_code in (401, 403) else why
    raise HTTPException(why, status_code=422)


def _choice(settings: Settings, changes: dict[str, str | None], role: Role = Role.EXECUTOR) -> Choice:
    changed = replace(settings, **changes, model_timeout_s=settings.model_timeout_s or _TRIAL_TIMEOUT_S)
    return Choice(changed, configured(role, changed), {variable(name): new for name, new in changes.items()})


def _require_no_secret_follows(settings: Settings) -> None:
    """These go to whatever OPENAI_BASE_URL names, and were not meant for a new address."""
    for name in ("OPENAI_CUSTOM_HEADERS", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        if os.environ.get(name):
            raise SetupError(f"{name} would be sent to the new server. Start deskhand without it.")
    for name, entry in load_table(settings).items():
        if name.startswith("openai/") and entry.key_variable and not entry.base_url:
            raise SetupError(
                f"{entry.key_variable} would be sent to the new server. "
                f"Give {name} a `base_url` in the file that {FILE_SETTING} names."
            )


def _checked_key(key: str | None, field: str) -> str | None:
    key = (key or "").strip()
    if not re.fullmatch(r"[!-~]*", key):
        raise invalid(field, "it has spaces or odd signs in it. Paste the key alone.")
    return key or None


def _checked_url(address: str) -> str:
    url = address.strip().rstrip("/").removesuffix("/chat/completions")
    url = url if "://" in url else f"http://{url}"
    if not re.fullmatch(r"https?://[^@?#]+", url) or not re.fullmatch(r"[!-~]+", url) or not host_of(url):
        raise invalid("base_url", "give an address like http://localhost:11434/v1, with no password in it.")
    return url if url.count("/") > 2 else f"{url}/v1"
