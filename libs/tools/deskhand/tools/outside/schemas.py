"""From the input schema that a server gives to one that every provider takes.

One bad schema would have the whole request refused. So only what is known to be sound is kept, and the
result may allow more than the original: the server checks each call anyway.
"""

import json
import math
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

Schema = dict[str, Any]

MAX_SCHEMA_CHARS = 12_000
_DETAIL = ((12, 1000), (6, 300), (3, 100), (1, 100), (1, 0))  # Levels, and characters of a description.
_MAX_NODES, _MAX_VALUE_CHARS = 2000, 2000
_TYPES = ("object", "array", "string", "integer", "number", "boolean", "null")
_PROPERTY_NAME = re.compile(r"[a-zA-Z0-9_.-]{1,64}")


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and -math.inf < value < math.inf


def _is_count(value: object) -> bool:
    return type(value) is int and value >= 0


_PLAIN: dict[str, Callable[[Any], bool]] = {
    **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), _is_number),
    **dict.fromkeys(("minLength", "maxLength", "minItems", "maxItems"), _is_count),
    **dict.fromkeys(("const", "default"), lambda _: True),
    "enum": lambda value: isinstance(value, list) and bool(value),
    "format": lambda value: isinstance(value, str),
}


def tidy_schema(schema: Schema) -> Schema:
    """An object with no references and no choice at the top, in as much detail as fits."""
    for levels, chars in _DETAIL:
        tidy = _as_object(_Walk(schema, chars).tidy(schema, levels))
        if len(json.dumps(tidy)) <= MAX_SCHEMA_CHARS:
            return tidy
    return {"type": "object", "properties": {}}


def fit_for_protocol(schema: object) -> Schema:
    """The least change that makes it what MCP asks for."""
    given = schema if isinstance(schema, dict) else {}
    properties = given["properties"] if isinstance(given.get("properties"), dict) else {}
    return {key: value for key, value in given.items() if key != "$schema"} | {
        "type": "object",
        "properties": {name: each if isinstance(each, dict) else {} for name, each in properties.items()},
        "required": [name for name in _list(given.get("required")) if isinstance(name, str)],
    }


class _Walk:
    def __init__(self, root: Schema, chars: int) -> None:
        self._root, self._chars, self._nodes_left = root, chars, _MAX_NODES

    def tidy(self, node: object, levels: int, followed: tuple[str, ...] = ()) -> Schema:
        self._nodes_left -= 1
        if not isinstance(node, dict) or self._nodes_left < 0 or len(followed) > 30:
            return {}
        if isinstance(reference := node.get("$ref"), str) and reference not in followed:
            beside = {key: value for key, value in node.items() if key != "$ref"}
            target = self._target(reference)
            merged = target | {key: value for key, value in beside.items() if value or key not in target}
            return self.tidy(merged, levels, (*followed, reference))
        tidy = _plain_keywords(node) | self._description(node)
        if levels > 0:
            tidy |= self._members(node, levels - 1, followed)
        for keyword, kept_as in (("allOf", "allOf"), ("oneOf", "anyOf"), ("anyOf", "anyOf")):
            if branches := _list(node.get(keyword)):
                tidy[kept_as] = [self.tidy(each, levels, (*followed, "")) for each in branches]
        if "array" in _types(node):
            tidy.setdefault("items", {})  # OpenAI demands it.
        return tidy

    def _members(self, node: Schema, levels: int, followed: tuple[str, ...]) -> Schema:
        members: Schema = {}
        if isinstance(properties := node.get("properties"), dict):
            members["properties"] = {
                key: self.tidy(each, levels, followed) for key, each in properties.items()
            }
        if required := [name for name in _list(node.get("required")) if isinstance(name, str)]:
            members["required"] = [*dict.fromkeys(required)]
        for keyword in ("items", "additionalProperties"):
            if isinstance(node.get(keyword), dict):
                members[keyword] = self.tidy(node[keyword], levels, followed)
        return members

    def _description(self, node: Schema) -> Schema:
        """A pattern goes in words, since providers disagree on which are valid."""
        description, pattern = node.get("description"), node.get("pattern")
        parts = [description if isinstance(description, str) else ""]
        parts += [f"It must match {pattern}"] if isinstance(pattern, str) else []
        text = " ".join(parts).strip()[: self._chars]
        return {"description": text} if text else {}

    def _target(self, reference: str) -> Schema:
        document, *steps = unquote(reference).split("/")
        target: Any = self._root if document == "#" else None
        for step in steps:
            members = {str(n): each for n, each in enumerate(target)} if isinstance(target, list) else target
            target = (
                members.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(members, dict) else None
            )
        return target if isinstance(target, dict) else {}


def _plain_keywords(node: Schema) -> Schema:
    types = _types(node)
    return ({"type": types[0] if len(types) == 1 else types} if types else {}) | {
        key: value
        for key, value in node.items()
        if key in _PLAIN and _PLAIN[key](value) and len(json.dumps(value)) <= _MAX_VALUE_CHARS
    }


def _types(node: Schema) -> list[str]:
    given = _list(node.get("type")) or [node.get("type")]
    return [each for each in _TYPES if each in given]


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _as_object(schema: Schema) -> Schema:
    properties, required = _merged(schema)
    fit = {name: each for name, each in properties.items() if _PROPERTY_NAME.fullmatch(name)}
    top: Schema = {"type": "object", "properties": fit}
    if unfit := {name: each for name, each in properties.items() if name not in fit}:
        top["description"] = f"It also takes these properties: {json.dumps(unfit, ensure_ascii=False)}"
    return top | ({"required": needed} if (needed := [name for name in fit if name in required]) else {})


def _merged(schema: Schema) -> tuple[Schema, set[str]]:
    """The properties of all its branches, and those that are required whichever is chosen."""
    always, choices = ([_merged(each) for each in schema.get(key, ())] for key in ("allOf", "anyOf"))
    required = set(schema.get("required", ())).union(*(names for _, names in always))
    required |= set.intersection(*(names for _, names in choices)) if choices else set()
    shapes: dict[str, list[Schema]] = {}
    for properties in (schema.get("properties", {}), *(each for each, _ in always + choices)):
        for name, shape in properties.items():
            if shape not in shapes.setdefault(name, []):
                shapes[name].append(shape)
    return {name: each[0] if len(each) == 1 else {"anyOf": each} for name, each in shapes.items()}, required
