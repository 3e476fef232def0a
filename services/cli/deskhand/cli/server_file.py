"""The JSON file in which other programs keep their MCP servers."""

import json
import re
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from deskhand.runtime.errors import SetupError
from deskhand.runtime.saved import read_saved

_EXAMPLE = '{"mcpServers": {"notes": {"command": "npx", "args": ["-y", "notes-server"]}}}'
_STRING = r'("(?:[^"\\\n]|\\.)*")'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?\*/", re.DOTALL)
_LAST_COMMA = re.compile(_STRING + r"|,(?=\s*[}\]])")
_VARIABLE = re.compile(r"\$\{(?:env:)?([A-Za-z_]\w*)\}")

_Value = str | int | float | bool


class _Entry(Struct):
    type: str | None = None
    command: str | None = None
    args: list[_Value] | None = None
    env: dict[str, _Value | None] | None = None
    cwd: str | None = None
    url: str | None = None
    server_url: str | None = msgspec.field(name="serverUrl", default=None)
    http_url: str | None = msgspec.field(name="httpUrl", default=None)
    headers: dict[str, _Value | None] | None = None
    disabled: bool | None = None


class Unfit(Exception):
    """One entry cannot be used. The others may be."""


def read_entries(path: Path) -> dict[str, object]:
    """Editors allow comments and a last comma in it."""
    text = read_saved(path, "FILE", max_bytes=5_000_000)
    for extra in (_COMMENT, _LAST_COMMA):
        text = extra.sub(lambda found: found[1] or re.sub(r".", " ", found[0]), text)
    try:
        whole = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise SetupError(f"{path} is not valid JSON: {error}. It should look like {_EXAMPLE}") from None
    entries = (whole.get("mcpServers") or whole.get("servers")) if isinstance(whole, dict) else None
    if not entries or not isinstance(entries, dict):
        raise SetupError(f"{path} names no servers. It should look like {_EXAMPLE}")
    return entries


def name_for(key: str) -> str:
    """Other programs allow names that cannot start a tool's name."""
    return re.sub(r"[\W_]{2,}|\W", "-", key).strip("-_")


def fields_of(given: object) -> dict[str, Any] | None:
    """For `client.servers.create`. None for one that is switched off."""
    try:
        entry = msgspec.convert(given, _Entry, strict=False)
    except msgspec.ValidationError as error:
        raise Unfit(f"{error}.") from None
    if entry.disabled:
        return None
    if (entry.type or "").lower() == "sse":
        raise Unfit(
            "it uses the older SSE transport. Give its streamable HTTP address, often ending in /mcp."
        )
    fields = {
        "command": entry.command,
        "args": [_text(arg) for arg in entry.args or ()],
        "cwd": entry.cwd,
        "url": entry.url or entry.server_url or entry.http_url,
        "env": _with_secrets(entry.env),
        "headers": _with_secrets(entry.headers),
    }
    if left := re.search(r"\$\{[^}]*\}", json.dumps(fields)):
        raise Unfit(
            f"{left[0]} is not filled in here. Write its value, or {{{{secret:NAME}}}} for a credential."
        )
    return fields


def _with_secrets(values: dict[str, _Value | None] | None) -> dict[str, str]:
    given = {name: value for name, value in (values or {}).items() if value is not None}
    return {name: _VARIABLE.sub(r"{{secret:\1}}", _text(value)) for name, value in given.items()}


def _text(value: _Value) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if members.setdefault(key, value) != value:
            raise ValueError(f"{key!r} is given twice")
    return members
