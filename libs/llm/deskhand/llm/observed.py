"""What metrics and traces are told of a model call."""

import time
from collections.abc import Awaitable, Callable

from deskhand.events.values import Role, Usage
from deskhand.llm.faults import ModelError
from deskhand.llm.model_table import load_table
from deskhand.llm.models import Model
from deskhand.llm.prices import priced
from deskhand.llm.streamed import Streamed
from deskhand.runtime import metrics, tracing
from deskhand.runtime.settings import Settings


async def observed(
    send: Callable[[], Awaitable[None]], role: Role, model: Model, streamed: Streamed, settings: Settings
) -> None:
    # A task may name any model, and labels must stay few.
    name = model.name if model.setting or model.name in load_table(settings) else "other"
    asked = {"gen_ai.operation.name": "chat", "gen_ai.provider.name": model.provider}
    started, outcome = time.monotonic(), "aborted"
    with tracing.outgoing(f"chat {name}", asked | {"gen_ai.request.model": name}) as note:
        try:
            await send()
            outcome = "replied"
        except ModelError as error:
            outcome = "failed"
            note({"deskhand.model.fault": error.fault})
            raise
        finally:
            usage = priced(model.price, streamed.tokens, model_calls=1)
            metrics.MODEL_TIME.record(time.monotonic() - started, role, name, outcome)
            _count(usage, role, name)
            note(_attributes(usage))


def _count(usage: Usage, role: Role, name: str) -> None:
    metrics.MODEL_COST.record(usage.usd, role, name)
    fresh = usage.input_tokens - usage.cache_read_tokens - usage.cache_write_tokens
    metrics.MODEL_TOKENS.record(fresh, role, name, "input")
    metrics.MODEL_TOKENS.record(usage.cache_read_tokens, role, name, "cache_read")
    metrics.MODEL_TOKENS.record(usage.cache_write_tokens, role, name, "cache_write")
    metrics.MODEL_TOKENS.record(usage.output_tokens, role, name, "output")


def _attributes(usage: Usage) -> tracing.Attributes:
    return {
        "gen_ai.usage.input_tokens": usage.input_tokens,
        "gen_ai.usage.output_tokens": usage.output_tokens,
        "gen_ai.usage.cache_read.input_tokens": usage.cache_read_tokens,
        "gen_ai.usage.cache_creation.input_tokens": usage.cache_write_tokens,
        "deskhand.cost_usd": usage.usd,
    }
