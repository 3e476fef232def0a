"""Which model each role uses, and what its tokens cost."""

from collections.abc import Collection, Mapping
from typing import Any

from msgspec import Struct

from deskhand.events.task import Task
from deskhand.events.values import Role, Usage
from deskhand.runtime.settings import Settings, variable

NO_KEY = "No model key is set. Put ANTHROPIC_API_KEY=<your key> in .env, or in the environment."

OPUS, SONNET, HAIKU = "claude-opus-5-6", "claude-sonnet-5-6", "claude-haiku-5-5"
_DEFAULTS = {Role.PLANNER: OPUS, Role.EXECUTOR: SONNET, Role.REFLECTOR: SONNET, Role.SUMMARIZER: HAIKU}


class Price(Struct, frozen=True):
    """US dollars for a million tokens."""

    input: float
    output: float
    cache_write: float
    cache_read: float


_PRICES = {OPUS: Price(4, 20, 5, 0.2), SONNET: Price(2, 10, 2.5, 0.1), HAIKU: Price(0.1, 0.5, 0.125, 0.01)}
_HAIKU_LONG_PROMPT_TOKENS, _HAIKU_LONG_PROMPT_FACTOR = 100_000, 5


class Model(Struct, frozen=True):
    name: str  # As it is configured, with any prefix.
    base_url: str | None = None
    context_tokens: int = 1_000_000
    calls_at_once: int | None = None  # In the whole installation.


def model_of(task: Task, role: Role, settings: Settings) -> Model:
    """Raises `SetupError` if the operator's description of it cannot be read."""
    chosen = task.models.get(role)
    return Model(chosen or model_for(role, settings, task.withheld_models))


def model_for(role: Role, settings: Settings, withheld: Collection[str] = ()) -> str:
    model = getattr(settings, f"{role}_model") or settings.model or _DEFAULTS[role]
    return SONNET if model in withheld else model


def setting_for(role: Role) -> str:
    return variable(f"{role}_model")


def priced(model: str, tokens: Mapping[str, Any], model_calls: int) -> Usage:
    """An unlisted model is priced as the dearest, so that a budget still bounds it."""
    price = _PRICES.get(model, _PRICES[OPUS])
    fresh, written, read, output = (
        int(tokens.get(f"{kind}_tokens") or 0)
        for kind in ("input", "cache_creation_input", "cache_read_input", "output")
    )
    prompt = fresh + written + read
    cost = fresh * price.input + written * price.cache_write + read * price.cache_read + output * price.output
    if model == HAIKU and prompt > _HAIKU_LONG_PROMPT_TOKENS:
        cost *= _HAIKU_LONG_PROMPT_FACTOR
    return Usage(prompt, output, model_calls, round(cost / 1e6, 8))
