"""What is refused in the schemas of structured output and of tools."""

from typing import Any

import pytest

from tests.standin.bodies import HAIKU, SONNET, Json, asking_for, custom_tool, record, request, without
from tests.standin.pairs import Pair, assert_only_the_bad_one_is_refused
from tests.support.standin import StandIn

STRING = {"type": "string"}
INTEGER = {"type": "integer"}
LIST = {"type": "array", "items": STRING}
NULLABLE = {"anyOf": [STRING, {"type": "null"}]}
STEP = {"$ref": "#/$defs/Step"}


def value(good: Json, bad: Json, reason: str) -> Pair:
    return Pair(lambda each: asking_for(record(values={**LIST, "items": each})), good, bad, reason)


def keyword(good: Json, **added: Any) -> Pair:
    return value(good, good | added, next(iter(added)))


def with_definition(step: Json, reference: Json = STEP) -> Json:
    return asking_for(record(first=reference) | {"$defs": {"Step": step}})


def many(count: int, schema: Json) -> Json:
    return record(**{f"field_{n}": schema for n in range(count)})


def optional_in_all(count: int) -> Json:
    strict_tool = custom_tool(schema=many(4, STRING) | {"required": []}, strict=True)
    return asking_for(many(count - 4, STRING) | {"required": []}, tools=[strict_tool])


def with_tool(schema: Json, **fields: Any) -> Json:
    return request(tools=[custom_tool(schema=record(n=schema), **fields)])


def strict_tools(count: int) -> Json:
    return request(tools=[custom_tool(f"tool_{n}", strict=True) for n in range(count)])


PAIRS = {
    "open object": value(record(), without(record(), "additionalProperties"), "additionalProperties"),
    "map": keyword(record(), additionalProperties=STRING),
    "no type": value(STRING, {}, "must have a type"),
    "unknown type": value(STRING, {"type": "str"}, "unknown type"),
    "oneOf": value(NULLABLE, {"oneOf": NULLABLE["anyOf"]}, "oneOf"),
    "not": keyword(STRING, **{"not": {"const": ""}}),
    "anyOf beside type": keyword(NULLABLE, type="string"),
    "anyOf beside properties": keyword(NULLABLE, properties={}),
    "minimum": keyword(INTEGER, minimum=0),
    "maxLength": keyword(STRING, maxLength=9),
    "maxItems": keyword(LIST, maxItems=9),
    "minItems": keyword(LIST | {"minItems": 1}, minItems=2),
    "enum of lists": keyword({"enum": ["a", 1, None]}, enum=[["a"]]),
    "const object": keyword({"const": "a"}, const={}),
    "rare format": keyword(STRING | {"format": "date"}, format="regex"),
    "lookahead": keyword(STRING | {"pattern": "^(?:a|b)+$"}, pattern="^(?!a)"),
    "nonstandard keyword": keyword(record(nullable=STRING | {"default": ""}), nullable=True),
    "recursion": Pair(with_definition, record(then=STRING), record(then=STEP), "recursive"),
    "external reference": Pair(lambda r: with_definition(STRING, r), STEP, {"$ref": "step.json"}, "external"),
    "dangling reference": Pair(lambda r: with_definition(STRING, r), STEP, {"$ref": "#/$defs/No"}, "nowhere"),
    "too many optional": Pair(optional_in_all, 24, 25, "optional"),
    "too many unions": Pair(lambda n: asking_for(many(n, NULLABLE)), 16, 17, "union"),
    "too many strict tools": Pair(strict_tools, 20, 21, "strict"),
    "bound in a strict tool": Pair(
        lambda s: with_tool(INTEGER | {"minimum": 0}, strict=s), False, True, "minimum"
    ),
    "nonstandard in any tool": Pair(
        lambda name: with_tool(STRING | {"x-order": 1}) | {"model": name}, HAIKU, SONNET, "x-order"
    ),
}


@pytest.mark.parametrize("rule", PAIRS)
def test_a_schema_is_refused_for(rule: str, model: StandIn) -> None:
    assert_only_the_bad_one_is_refused(model, PAIRS[rule])
