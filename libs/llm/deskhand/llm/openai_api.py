"""/chat/completions, which OpenAI and most other model servers offer, through OpenAI's SDK."""

import json
from functools import lru_cache
from typing import Any

import httpx2
import openai

from deskhand.llm.chat_reply import ChatReply
from deskhand.llm.connection import NO_KEY_NEEDED, foreign_headers, patience, unreachable
from deskhand.llm.faults import ModelError, Refusal, classify
from deskhand.llm.outgoing import Outgoing
from deskhand.llm.streamed import Streamed


async def post(outgoing: Outgoing, key: str | None, reply: Streamed) -> None:
    model, chat = outgoing.model, ChatReply()
    reply.words = chat.so_far
    try:
        await _receive(outgoing, key, chat)
    except openai.APIStatusError as error:
        refusal = _refusal(error.status_code, error.body or error.message, error.response.headers)
        raise classify(refusal, model) from error
    except (openai.APIConnectionError, httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise unreachable(model, error) from error
    except openai.APIError as error:  # In a stream.
        raise classify(_refusal(200, error.body, {}), model) from error
    finally:
        reply.tokens = chat.tokens(outgoing)
    if chat.error:
        raise classify(_refusal(200, chat.error, {}), model)
    chat.finish(outgoing, reply)


async def _receive(outgoing: Outgoing, key: str | None, chat: ChatReply) -> None:
    model = outgoing.model
    chunks = await _client(key or NO_KEY_NEEDED, model.base_url).post(
        "/chat/completions",
        content=outgoing.body,
        cast_to=object,
        # A local server is silent while it loads a model and reads the prompt, so only the whole is timed.
        options={"headers": dict.fromkeys(foreign_headers(model), openai.omit), "timeout": patience(None)},
        stream=True,
        stream_cls=openai.AsyncStream[Any],
    )
    async with chunks:
        kind = chunks.response.headers.get("content-type", "")
        if kind.startswith("application/json"):
            chat.add(json.loads(await chunks.response.aread()))  # Some servers do not stream with tools.
        else:
            async for chunk in chunks:
                chat.add(chunk)
    if kind.startswith("text/html") and chat == ChatReply():
        fix = "Check its base URL, which mostly ends in /v1, and any sign-in page in front of it"
        raise ModelError("rejected", f"{model.host} answered for {model.name} with a web page. {fix}.")


def _refusal(status: int, body: object, headers: Any) -> Refusal:
    """The error may be bare or wrapped, and Gemini puts it in a list."""
    body = body[0] if isinstance(body, list) and body else body
    body = body.get("error", body) if isinstance(body, dict) else body
    if not isinstance(body, dict):
        return Refusal(status, str(body), headers=headers)
    kind, code = (str(body[name])[:80] if body.get(name) else None for name in ("type", "code"))
    return Refusal(status, str(body.get("message") or body.get("detail") or body), kind, code, headers)


@lru_cache(maxsize=8)
def _client(key: str, base_url: str) -> openai.AsyncOpenAI:
    return openai.AsyncOpenAI(api_key=key, base_url=base_url, max_retries=0)
