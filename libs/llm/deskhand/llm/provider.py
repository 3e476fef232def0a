"""Anthropic's Messages API, through its SDK."""

import asyncio
from functools import lru_cache
from typing import Any

import anthropic
import httpx2
import msgspec

from deskhand.events.values import Role
from deskhand.llm.faults import ModelError, classify
from deskhand.llm.models import NO_KEY, model_for, setting_for
from deskhand.llm.streamed import Streamed
from deskhand.runtime.settings import Settings

_ANTHROPIC = "https://api.anthropic.com"  # Named here, since the SDK would take an empty variable for a URL.
_SILENCE_S = 120.0
_LONGEST_CALL_S = 840.0


async def send(settings: Settings, role: Role, model: str, body: bytes, reply: Streamed) -> None:
    """One attempt. `reply` is filled as it comes, so that what a failed call cost is known too."""
    if not settings.anthropic_api_key:
        raise ModelError("rejected", NO_KEY)
    client = _client(settings.anthropic_api_key, settings.anthropic_base_url or _ANTHROPIC)
    try:
        async with asyncio.timeout(_LONGEST_CALL_S):
            await _stream(client, body, reply)
    except anthropic.APIStatusError as error:
        raise classify(error, model, setting_for(role)) from error
    except (anthropic.APIConnectionError, httpx2.HTTPError, TimeoutError) as error:
        cause = repr(error.__cause__ or error)
        raise ModelError("transient", f"The connection to {client.base_url.host} failed: {cause}.") from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ModelError("transient", f"{model} sent a stream that cannot be read: {error!r}.") from error
    if not reply.whole:
        raise ModelError("transient", f"The reply of {model} ended early.")


async def _stream(client: anthropic.AsyncAnthropic, body: bytes, reply: Streamed) -> None:
    # Posted as bytes, so that what is sent is exactly what was hashed and what replay rebuilds.
    events = await client.post(
        "/v1/messages", content=body, cast_to=object, stream=True, stream_cls=anthropic.AsyncStream[Any]
    )
    async with events:
        async for event in events:
            reply.add(event)


@lru_cache(maxsize=2)
def _client(key: str, base_url: str) -> anthropic.AsyncAnthropic:
    # Retries are durable waits in the log; the SDK's own would be unseen.
    timeout = httpx2.Timeout(_SILENCE_S, connect=10)
    return anthropic.AsyncAnthropic(api_key=key, base_url=base_url, max_retries=0, timeout=timeout)


async def check_key(settings: Settings) -> str | None:
    """None if the executor's model answers a tiny request, else the cause and the fix."""
    model = model_for(Role.EXECUTOR, settings)
    request = {
        "model": model,
        "max_tokens": 16,
        "stream": True,
        "messages": [{"role": "user", "content": "Hi"}],
    }
    try:
        await send(settings, Role.EXECUTOR, model, msgspec.json.encode(request), Streamed())
    except ModelError as error:
        return (
            f"{error} Check the network and ANTHROPIC_BASE_URL." if error.fault == "transient" else str(error)
        )
    finally:
        _client.cache_clear()  # Its connections belong to the caller's short-lived event loop.
    return None
