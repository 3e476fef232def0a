"""One attempt at a request, whoever serves the model. The reply comes back in the stored form."""

import asyncio
import gc
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib import import_module
from threading import Thread

from deskhand.events.values import Role
from deskhand.llm import relay
from deskhand.llm.faults import ModelError
from deskhand.llm.functions import TOOLSET
from deskhand.llm.keys import key_of
from deskhand.llm.models import Provider, configured
from deskhand.llm.older_tools import from_single_tool
from deskhand.llm.outgoing import Outgoing
from deskhand.llm.places import to_pixels
from deskhand.llm.streamed import Streamed
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings, variable

Post = Callable[[Outgoing, str | None, Streamed], Awaitable[None]]

_SHORTEST_SECRET = 8  # Local servers are given keys like "x", which would blot out ordinary words.
_posts: dict[Provider, Post] = {}


async def send(settings: Settings, outgoing: Outgoing, reply: Streamed) -> None:
    """`reply` is filled as it comes, so that what a failed call cost is known too."""
    model, dialect = outgoing.model, outgoing.dialect
    try:
        attempt = await _attempt(settings, outgoing, reply)
        async with asyncio.timeout(model.timeout_s):
            await attempt
    except SetupError as error:
        raise ModelError("rejected", str(error)) from None
    except TimeoutError:
        setting = f"`timeout_s` under {model.place}"
        if not model.entry.timeout_s and model.provider != "relay":
            setting = variable("model_timeout_s")
        message = f"{model.name} timed out after {model.timeout_s:g} s. If it is only slow, raise {setting}."
        raise ModelError("transient", message) from None
    if not reply.whole:
        raise ModelError("transient", f"The reply of {model.name} ended early.")
    for call in (block for block in reply.blocks if block["type"] == "tool_use"):
        if dialect.computer_tool != TOOLSET:
            from_single_tool(call)
        if dialect.thousandths and dialect.screen:
            to_pixels(call, dialect.screen)


def warm_up(role: Role, settings: Settings) -> None:
    """Load the role's SDK in the background, so that neither its start nor its first call waits for it.

    An SDK takes much memory, so not where no call is in sight: without a key, or for a first summary.
    """
    with suppress(SetupError):
        model = configured(role, settings)
        if model.provider != "relay" and role is not Role.SUMMARIZER:
            key_of(model, settings)
            Thread(target=_load, args=(model.provider,), daemon=True).start()


async def _attempt(settings: Settings, outgoing: Outgoing, reply: Streamed) -> Awaitable[None]:
    provider = outgoing.model.provider
    if provider == "relay":
        return relay.exchange(settings, outgoing, reply)
    key = key_of(outgoing.model, settings)
    # An SDK takes seconds to import, in which the task's claim has to be renewed.
    post = _posts.get(provider) or await asyncio.to_thread(_load, provider)
    return _with_plain_errors(post(outgoing, key, reply), outgoing, key)


def _load(provider: Provider) -> Post:
    gc.disable()  # As at a service's start: an import makes much that lasts, and little garbage.
    try:
        _posts[provider] = import_module(f"deskhand.llm.{provider}_api").post
        gc.freeze()
    finally:
        gc.enable()
    return _posts[provider]


async def _with_plain_errors(posting: Awaitable[None], outgoing: Outgoing, key: str | None) -> None:
    try:
        await posting
    except ModelError as error:
        if key and len(key) >= _SHORTEST_SECRET:  # Some servers quote it.
            error.args = (str(error).replace(key, "[the key]"),)
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = f"{type(error).__name__}: {str(error)[:200]}"
        raise ModelError(
            "transient", f"{outgoing.model.name} sent a reply that cannot be read ({cause})."
        ) from error
