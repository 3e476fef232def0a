"""Secrets' values.

A turn needs them five times, so what was read is good for a moment. A change is not reported done until
that moment has passed, and so counts in every process from then on.
"""

import asyncio
import re
import time
from collections.abc import Sequence
from functools import lru_cache
from typing import TypeVar

from deskhand.events.desk import PLACEHOLDER, SecretValue
from deskhand.events.team.records import EVERY
from deskhand.runtime.masking import Mask, mask_for
from deskhand.runtime.prose import has_prose, masked
from deskhand.runtime.sealing import make_key, seal, unseal
from deskhand.runtime.settings import Settings, load_settings
from deskhand.store.database import Database, Row

T = TypeVar("T")

_FRESH_S = 0.1
_ROWS = "SELECT workspace, name, sites, sealed FROM secret_values"
_USABLE = f"{_ROWS} WHERE workspace IN (%(workspace)s, '{EVERY}') ORDER BY workspace <> '{EVERY}', name"
_ONE = "workspace = %(workspace)s AND name = %(name)s"
_PUT = """
    INSERT INTO secret_values VALUES (%(workspace)s, %(name)s, %(sites)s::text[], %(sealed)s)
    ON CONFLICT (workspace, name) DO UPDATE SET sites = excluded.sites, sealed = excluded.sealed
"""
_OTHERS = """
    SELECT count(*), coalesce(sum(length(sealed)), 0) FROM secret_values
    WHERE workspace = %(workspace)s AND name <> %(name)s
"""


_read_lately: dict[tuple[str, str], tuple[float, list[Row]]] = {}


class Unusable(Exception):
    """Text names a secret that it cannot have. The message says why."""


async def values_in(database: Database, workspace: str) -> tuple[SecretValue, ...]:
    """The shared ones, then its own: of two with one name the later is used, and both are masked."""
    return tuple(_opened(database, row) for row in await _usable(database, workspace))


async def until_known_everywhere() -> None:
    """After a change has been committed."""
    await asyncio.sleep(1.1 * _FRESH_S)


async def mask_in(database: Database, workspace: str) -> Mask:
    return mask_over(await values_in(database, workspace))


def mask_over(values: Sequence[SecretValue]) -> Mask:
    return mask_for(tuple((each.name, each.value) for each in values))


async def hidden(database: Database, workspace: str, value: T) -> T:
    """An event or a command, with its free text masked."""
    return masked(value, await mask_in(database, workspace)) if has_prose(value) else value


async def filled(database: Database, workspace: str, texts: dict[str, str]) -> dict[str, str]:
    """Headers or variables, with the value for each {{secret:NAME}}. Raises `Unusable`."""
    usable = {each.name: each for each in await values_in(database, workspace)}

    def value_for(placeholder: re.Match[str]) -> str:
        if placeholder[1].lower() == "totp":
            raise Unusable("A one-time code can only be typed.")
        if (secret := usable.get(placeholder[2])) is None:
            raise Unusable(f"There is no secret {placeholder[2]} here. Set it with `deskhand secrets set`.")
        if secret.sites:
            raise Unusable(f"The secret {secret.name} is only for typing on its sites. Set one with none.")
        return secret.value

    return {name: PLACEHOLDER.sub(value_for, text) for name, text in texts.items()}


async def check_key(database: Database) -> int:
    """Returns how many values it opened. Raises `WrongKey`."""
    return len([_opened(database, row) for row in await database.query(_ROWS)])


async def value_of(database: Database, workspace: str, name: str) -> str:
    [row] = await database.query(f"{_ROWS} WHERE {_ONE}", {"workspace": workspace, "name": name})
    return _opened(database, row).value


async def others_in(database: Database, workspace: str, name: str) -> tuple[int, int]:
    """Their number and their bytes."""
    [(count, size)] = await database.query(_OTHERS, {"workspace": workspace, "name": name})
    return count, size


async def put(database: Database, workspace: str, secret: SecretValue) -> None:
    settings = database.settings or load_settings()
    if any_other := await database.query(f"{_ROWS} LIMIT 1"):
        _opened(database, any_other[0])  # Two keys must never be in use at once.
    else:
        make_key(settings)
    sealed = seal(settings, secret.value, _binding(workspace, secret.name, secret.sites))
    row = {"workspace": workspace, "name": secret.name, "sites": list(secret.sites), "sealed": sealed}
    await database.query(_PUT, row)


async def drop(database: Database, workspace: str, name: str) -> None:
    await database.query(f"DELETE FROM secret_values WHERE {_ONE}", {"workspace": workspace, "name": name})


async def _usable(database: Database, workspace: str) -> list[Row]:
    if database.is_pinned:  # It may be in the very transaction that changes them.
        return await database.query(_USABLE, {"workspace": workspace})
    key, asked_at = (database.url, workspace), time.monotonic()
    good_until, rows = _read_lately.get(key, (0.0, []))
    if asked_at >= good_until:
        rows = await database.query(_USABLE, {"workspace": workspace})
        _read_lately[key] = asked_at + _FRESH_S, rows
    return rows


def _opened(database: Database, row: Row) -> SecretValue:
    workspace, name, sites, sealed = row
    value = _unsealed(database.settings or load_settings(), bytes(sealed), _binding(workspace, name, sites))
    return SecretValue(name, value, tuple(sites))


@lru_cache(maxsize=4096)
def _unsealed(settings: Settings, sealed: bytes, bound_to: bytes) -> str:
    return unseal(settings, sealed, bound_to)


def _binding(workspace: str, name: str, sites: Sequence[str]) -> bytes:
    return "\n".join([workspace, name, *sites]).encode()
