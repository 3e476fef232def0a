"""Reads `--output-schema`: JSON itself, or the file that holds it."""

import json
from pathlib import Path
from typing import Any

import click

from deskhand.runtime.saved import read_saved


def read_schema(_: click.Context, __: click.Parameter, given: str | None) -> dict[str, Any] | bool | None:
    if given is None:
        return None
    is_inline = given.lstrip().startswith("{") or given == "true"
    named = "it" if is_inline else given
    try:
        schema = json.loads(given if is_inline else read_saved(Path(given), "--output-schema"))
    except (ValueError, RecursionError) as error:
        raise click.BadParameter(f"{named} is not JSON: {error}.") from None
    if not isinstance(schema, dict | bool):
        raise click.BadParameter(f'{named} is not a JSON Schema. Give an object, like {{"type": "array"}}.')
    return schema
