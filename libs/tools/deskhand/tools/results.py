"""A task's `output_schema`, and the result that has to fit it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import count, islice
from typing import Any

from deskhand.runtime.storable import require_storable
from deskhand.runtime.text import clean, shorten

Schema = dict[str, Any] | bool

_MAX_CHARS, _MAX_FOLLOWED = 1_000_000, 5000
_JSON_FENCE = re.compile(r"```json\b\s*", re.IGNORECASE)
_LINE_OF_JSON = re.compile(r"^[{\[]", re.MULTILINE)
_HOW = "End your closing text with the result, as JSON in a ```json block."


class Unfit(Exception):
    """The message is for the model."""


class _Endless(Exception):
    pass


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
        targets = (resolver.lookup(reference).contents for reference in _references(schema))
        for target in {id(each): each for each in targets}.values():
            _validator(schema).check_schema(target)
        _validator(schema, _MAX_FOLLOWED).is_valid(None)
    except _Endless:
        return f"its $refs multiply: one value would take over {_MAX_FOLLOWED:,} of them. Give a simpler one."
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
        require_storable(result)
        errors = list(islice(_validator(schema).iter_errors(result), 5))
    except (ValueError, RecursionError) as error:
        raise Unfit(f"No JSON could be read: {error}. {_HOW}") from None
    if errors:
        raise Unfit(" ".join(f"At {error.json_path}: {shorten(error.message, 300)}." for error in errors))
    return result


def _last_json(text: str) -> Any:
    """That of the last ```json block; with none, the JSON that the text is or ends with."""
    fence = _JSON_FENCE.search(text)
    while fence:
        try:
            value, end = json.JSONDecoder().raw_decode(text, fence.end())
        except ValueError:
            if (fence := _JSON_FENCE.search(text, fence.end())) is None:
                raise
            continue
        if (fence := _JSON_FENCE.search(text, end)) is None:  # One within its strings is no block.
            return value
    text = text.strip().removesuffix("```")
    for start in islice(_LINE_OF_JSON.finditer(text), 200):
        with suppress(ValueError):
            return json.loads(text[start.start() :])
    return json.loads(text)


def _validator(schema: Schema, most_followed: int | None = None) -> Any:
    from jsonschema import Draft202012Validator, validators
    from referencing import Registry

    kind = validators.validator_for(schema, default=Draft202012Validator)
    if isinstance(schema, dict):  # Or a $ref to the root would go back to the draft's own validator.
        schema = {name: value for name, value in schema.items() if name != "$schema"}
    registry: Registry[Any] = Registry()  # An empty one fetches nothing.
    ours = _following_at_most(most_followed, _with_decimals(kind)) if most_followed else _with_decimals(kind)
    return ours(schema, registry=registry, format_checker=kind.FORMAT_CHECKER)


def _following_at_most(most: int, kind: Any) -> Any:
    """Thirty definitions that each name the next twice are a billion steps."""
    from jsonschema import validators

    followed = count()

    def follow(*arguments: Any) -> Any:
        if next(followed) > most:
            raise _Endless
        return kind.VALIDATORS["$ref"](*arguments)

    extend: Any = validators.extend
    return extend(kind, {"$ref": follow})


@cache
def _with_decimals(kind: Any) -> Any:
    """JSON's numbers are decimal, and in binary 19.99 is no multiple of 0.01."""
    from jsonschema import ValidationError, validators

    def multiple_of(validator: Any, step: float, value: object, _: Schema) -> Iterator[Exception]:
        if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
            yield ValidationError(f"{value} is not a multiple of {step}")

    extend: Any = validators.extend
    return extend(kind, {"multipleOf": multiple_of})


def _references(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        yield from (value[name] for name in ("$ref", "$dynamicRef") if isinstance(value.get(name), str))
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _references(item)
