"""The one place where text is made safe to store."""

import re
from typing import Any, TypeVar, cast

from msgspec import Struct, structs

T = TypeVar("T")

# Postgres refuses NUL, and UTF-8 cannot hold a surrogate.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def is_clean(text: str) -> bool:
    return _UNSTORABLE.search(text) is None


def clean(value: T) -> T:
    """`value` with U+FFFD for each character that cannot be stored, at any depth."""
    return cast(T, _clean(value))


def _clean(value: Any) -> Any:
    match value:
        case str():
            return value if is_clean(value) else _UNSTORABLE.sub("\ufffd", _join_surrogate_pairs(value))
        case Struct():
            return type(value)(**{name: _clean(field) for name, field in structs.asdict(value).items()})
        case dict():
            return {_clean(key): _clean(item) for key, item in value.items()}
        case list() | tuple():
            return type(value)(_clean(item) for item in value)
        case _:
            return value


def _join_surrogate_pairs(text: str) -> str:
    # A stream may split an emoji's two halves between chunks.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def shorten(text: str, limit: int) -> str:
    """Keep the start and the end, where the command and the error usually are."""
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half} characters left out …]\n{text[-half:]}"
