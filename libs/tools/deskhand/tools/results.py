"""A task's `output_schema`, and the result that has to fit it."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from deskhand.runtime.text import clean, shorten

Schema = dict[str, Any] | bool

_MAX_CHARS, _MAX_DEPTH = 1_000_000, 32
_JSON_FENCE = re.compile(r"```json\s+", re.IGNORECASE)
_LINE_OF_JSON = re.compile(r"^[{\[]", re.MULTILINE)
_HOW = "End your closing text with the result, as JSON in a ```json block."


class Unfit(Exception):
    """The message is for the model."""


def schema_problem(schema: Schema) -> str | None:
    """Why no result could be checked against it."""
    # Imported here and below, since few tasks need it and every service would pay at its start.
    from jsonschema import SchemaError
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    if isinstance(schema, dict) and not isinstance(schema.get("$schema", ""), str):
        return "it is not a JSON Schema: $schema must be text."
    try:
        _validator(schema).check_schema(schema)
        resolver = Registry().resolver_with_root(DRAFT202012.create_resource(schema))
        for reference in _references(schema):
            resolver.lookup(reference)
        _validator(schema).is_valid(None)
    except SchemaError as error:
        return f"it is not a JSON Schema: at {error.json_path}, {shorten(error.message, 300)}."
    except Unresolvable as error:
        return f"its $ref {error.ref!r} leads nowhere. Nothing is fetched, so put that schema under $defs."
    except (RecursionError, ValueError, TypeError) as error:
        return f"it cannot be applied ({type(error).__name__}). Check that each $ref leads to a schema."
    return None


def read_result(closing_text: str, schema: Schema) -> Any:
    """Raises `Unfit`."""
    if len(closing_text) > _MAX_CHARS:
        raise Unfit(f"It is over {_MAX_CHARS} characters.")
    try:
        result = clean(_last_json(closing_text))
        _require_storable(result)
        errors = list(islice(_validator(schema).iter_errors(result), 5))
    except (ValueError, RecursionError) as error:
        raise Unfit(f"No JSON could be read: {error}. {_HOW}") from None
    if errors:
        raise Unfit(" ".join(f"At {error.json_path}: {shorten(error.message, 300)}." for error in errors))
    return result


def _last_json(text: str) -> Any:
    """That of the last ```json block; with none, the JSON that the text is or ends with."""
    if fences := list(_JSON_FENCE.finditer(text)):
        return json.JSONDecoder().raw_decode(text, fences[-1].end())[0]
    text = text.strip().removesuffix("```")
    for start in islice(_LINE_OF_JSON.finditer(text), 200):
        with suppress(ValueError):
            return json.loads(text[start.start() :])
    return json.loads(text)


def _validator(schema: Schema) -> Any:
    from jsonschema import Draft202012Validator, validators
    from referencing import Registry

    kind = validators.validator_for(schema, default=Draft202012Validator)
    return kind(
        schema, registry=Registry(), format_checker=kind.FORMAT_CHECKER
    )  # An empty one fetches nothing.


def _references(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        if isinstance(reference := value.get("$ref"), str):
            yield reference
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _references(item)


def _require_storable(value: object, depth: int = 0) -> None:
    if depth > _MAX_DEPTH:
        raise ValueError(f"it is nested more than {_MAX_DEPTH} deep")
    if (isinstance(value, float) and not math.isfinite(value)) or (
        isinstance(value, int) and abs(value) >= 2**63
    ):
        raise ValueError("a number is not finite, or does not fit in 64 bits")
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _require_storable(item, depth + 1)
