"""What tokens cost."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from deskhand.events.values import Usage
from deskhand.llm.model_table import Entry

_MOST_TOKENS = 10**9  # A server's count must not be able to overflow the log's sums.


class Price(Struct, frozen=True):
    """US dollars for a million tokens."""

    input: float = 0.0
    output: float = 0.0
    cache_write: float = 0.0
    cache_read: float = 0.0
    long_prompt_tokens: int | None = None
    long_input_factor: float = 1.0
    long_output_factor: float = 1.0
    assumed: bool = False  # Nobody has stated it.


def price_in(entry: Entry) -> Price | None:
    if entry.input_usd is None or entry.output_usd is None:
        return None
    return Price(
        entry.input_usd,
        entry.output_usd,
        entry.input_usd if entry.cache_write_usd is None else entry.cache_write_usd,
        entry.input_usd if entry.cache_read_usd is None else entry.cache_read_usd,
        entry.long_prompt_tokens,
        entry.long_input_factor or 1.0,
        entry.long_output_factor or 1.0,
    )


def dearest(entries: Iterable[Entry]) -> Price:
    """For a hosted model with no price, so that a budget still bounds it."""
    prices = [price for entry in entries if (price := price_in(entry))]
    return Price(
        max(price.input for price in prices),
        max(price.output for price in prices),
        max(price.cache_write for price in prices),
        max(price.cache_read for price in prices),
        assumed=True,
    )


def priced(price: Price, tokens: Mapping[str, int], model_calls: int) -> Usage:
    fresh, written, read, output = (
        min(max(tokens.get(f"{kind}_tokens", 0), 0), _MOST_TOKENS)
        for kind in ("input", "cache_creation_input", "cache_read_input", "output")
    )
    prompt = fresh + written + read
    of_prompt = fresh * price.input + written * price.cache_write + read * price.cache_read
    of_output = output * price.output
    if price.long_prompt_tokens and prompt > price.long_prompt_tokens:
        of_prompt, of_output = of_prompt * price.long_input_factor, of_output * price.long_output_factor
    return Usage(prompt, output, model_calls, round((of_prompt + of_output) / 1e6, 8), read, written)
