"""What is written down about models: `models.toml`, and over it the operator's own file."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta, Struct, structs

from deskhand.runtime.errors import SetupError
from deskhand.runtime.saved import read_saved
from deskhand.runtime.settings import HttpUrl, Seconds, Settings, variable

FILE_SETTING = variable("models_file")
ComputerTool = Literal["computer_toolset_20260801", "computer_20251124", "computer_20250124"]

_Rate = Annotated[float, Meta(ge=0, le=10**6)]
_Count = Annotated[int, Meta(ge=1, le=10**9)]
_SNAPSHOT_DATE = re.compile(r"-(\d{8}|\d{4}-\d\d-\d\d)$")
_OWN_FIELDS = {"model", "messages", "tools", "system", "stream"}
_HOW = 'Each model is a table, such as [models."openai/qwen3-vl"], with its name in quotes.'


class Entry(Struct, frozen=True, forbid_unknown_fields=True):
    """None is not stated."""

    base_url: HttpUrl | None = None
    key_variable: Annotated[str, Meta(pattern=r"^[A-Z_][A-Z0-9_]*$", max_length=64)] | None = None
    name: Annotated[str, Meta(pattern=r"^[^\x00-\x1f]+$")] | None = None
    context_tokens: Annotated[int, Meta(ge=1024, le=10**9)] | None = None
    output_tokens: _Count | None = None
    images: Annotated[int, Meta(ge=0, le=10**9)] | None = None
    coordinates: Literal["pixels", "0-1000"] | None = None
    timeout_s: Seconds | None = None
    calls_at_once: _Count | None = None

    computer_tool: ComputerTool | None = None
    thinking: Literal["adaptive", "off"] | None = None
    output_tokens_field: Literal["max_tokens", "max_completion_tokens"] | None = None
    json_schema: bool | None = None
    extra_body: dict[str, Any] | None = None

    input_usd: _Rate | None = None
    output_usd: _Rate | None = None
    cache_write_usd: _Rate | None = None
    cache_read_usd: _Rate | None = None
    long_prompt_tokens: _Count | None = None
    long_input_factor: _Rate | None = None
    long_output_factor: _Rate | None = None


_CHOICES = {
    field.name: get_args(kind)
    for field in structs.fields(Entry)
    if get_origin(kind := get_args(field.type)[0]) is Literal
}


class _File(Struct, forbid_unknown_fields=True):
    models: dict[str, Any] = {}


def load_table(settings: Settings) -> Mapping[str, Entry]:
    """Read on each call, so that an edit needs no restart."""
    path = settings.models_file
    return _overlaid(path, read_saved(path, FILE_SETTING)) if path else _built_in()


def entry_for(name: str, table: Mapping[str, Entry]) -> Entry:
    """A dated snapshot is its model, unless it is listed itself."""
    return table.get(name) or table.get(_SNAPSHOT_DATE.sub("", name)) or Entry()


@cache
def _built_in() -> dict[str, Entry]:
    text = (files("deskhand.llm") / "models.toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text)["models"], dict[str, Entry])


@lru_cache(maxsize=2)
def _overlaid(path: Path, text: str) -> dict[str, Entry]:
    try:
        listed = msgspec.convert(tomllib.loads(text), _File).models
    except (ValueError, RecursionError) as error:
        raise SetupError(f"{path} ({FILE_SETTING}) is not valid: {error}. {_HOW}") from None
    table = dict(_built_in())
    for name, fields in listed.items():
        try:
            table[name] = _entry(name, fields)
        except ValueError as error:
            raise SetupError(f"{path} ({FILE_SETTING}) is not valid at {name!r}: {error}.") from None
    return table


def _entry(name: str, fields: object) -> Entry:
    if not isinstance(fields, dict):
        raise ValueError(_HOW.rstrip("."))
    if unknown := next((field for field in fields if field not in Entry.__struct_fields__), None):
        known = ", ".join(Entry.__struct_fields__)
        raise ValueError(f"there is no setting {unknown!r}. {_HOW} Its settings are {known}")
    for field, choices in _CHOICES.items():
        if field in fields and fields[field] not in choices:
            raise ValueError(f"{field} must be one of {', '.join(map(repr, choices))}")
    own = msgspec.convert(fields, Entry, strict=False)
    known_as = entry_for(name if name in _built_in() else own.name or name, _built_in())
    entry = structs.replace(known_as, **{field: getattr(own, field) for field in fields})
    _check(entry)
    return entry


def _check(entry: Entry) -> None:
    if (entry.input_usd is None) != (entry.output_usd is None):
        raise ValueError("give both input_usd and output_usd")
    if entry.output_tokens and entry.context_tokens and 2 * entry.output_tokens > entry.context_tokens:
        raise ValueError("output_tokens must be at most half of context_tokens")
    if taken := _OWN_FIELDS.intersection(entry.extra_body or ()):
        raise ValueError(f"extra_body may not set {', '.join(sorted(taken))}")
    if not isinstance((entry.extra_body or {}).get("output_config", {}), dict):
        raise ValueError("extra_body's output_config must be a table")
    if entry.base_url and host_of(entry.base_url) is None:
        raise ValueError("base_url is not an address like http://localhost:11434/v1")


def host_of(url: str) -> str | None:
    """None if it is no usable address. Unlike the address, the host holds no password."""
    try:
        parts = urlsplit(url)
        return parts.hostname if parts.port != 0 else None
    except ValueError:
        return None
