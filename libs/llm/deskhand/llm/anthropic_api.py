"""Anthropic's Messages API, through its SDK."""

from functools import lru_cache
from typing import Any

import anthropic
import httpx2

from deskhand.llm.connection import NO_KEY_NEEDED, foreign_headers, patience, unreachable
from deskhand.llm.faults import Refusal, classify
from deskhand.llm.older_tools import BETAS
from deskhand.llm.outgoing import Outgoing
from deskhand.llm.streamed import Streamed

_SILENCE_S = 120.0  # Anthropic sends pings while a model thinks.


async def post(outgoing: Outgoing, key: str | None, reply: Streamed) -> None:
    model = outgoing.model
    headers: dict[str, str | anthropic.Omit] = dict.fromkeys(foreign_headers(model), anthropic.omit)
    if beta := BETAS.get(outgoing.dialect.computer_tool):
        headers["anthropic-beta"] = beta
    try:
        # Posted as bytes, so that what is sent is exactly what was hashed and what replay rebuilds.
        events = await _client(key or NO_KEY_NEEDED, model.base_url).post(
            "/v1/messages",
            content=outgoing.body,
            cast_to=object,
            options={"headers": headers, "timeout": patience(model.entry.timeout_s or _SILENCE_S)},
            stream=True,
            stream_cls=anthropic.AsyncStream[Any],
        )
        async with events:
            async for event in events:
                reply.add(event)
    except anthropic.APIStatusError as error:
        said = str(error.api_message or error.message)
        refusal = Refusal(error.status_code, said, error.type, error.error_code, error.response.headers)
        raise classify(refusal, model) from error
    except (anthropic.APIConnectionError, httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise unreachable(model, error) from error


@lru_cache(maxsize=8)
def _client(key: str, base_url: str) -> anthropic.AsyncAnthropic:
    # Retries are durable waits in the log; the SDK's own would be unseen.
    return anthropic.AsyncAnthropic(api_key=key, base_url=base_url, max_retries=0)
