"""The subset of JSON Schema that structured output and strict tools take."""

import re
from collections.abc import Iterator
from typing import Any

from ..content import Json, output_schema
from ..models import Model
from ..rejection import Rejection, require

MAX_OPTIONAL_PROPERTIES = 24
MAX_UNION_PROPERTIES = 16
MAX_STRICT_TOOLS = 20

TYPES = ("object", "array", "string", "integer", "number", "boolean", "null")
FORMATS = ("date-time", "time", "date", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid")
SUPPORTED = {
    *("type", "properties", "required", "additionalProperties", "items", "minItems", "enum", "const"),
    *("anyOf", "allOf", "$ref", "$defs", "definitions", "default", "pattern", "format"),
    *("title", "description", "examples", "$schema", "$comment"),
}
UNSUPPORTED = {
    *("oneOf", "not", "if", "then", "else", "minLength", "maxLength"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("maxItems", "uniqueItems", "prefixItems", "contains", "minContains", "maxContains"),
    *("minProperties", "maxProperties", "patternProperties", "propertyNames"),
    *("dependentRequired", "dependentSchemas", "unevaluatedItems", "unevaluatedProperties"),
    *("$id", "$anchor", "contentEncoding", "contentMediaType", "deprecated", "readOnly", "writeOnly"),
}
HOLD_SCHEMAS_BY_NAME = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
HOLD_SCHEMAS = (
    *("items", "prefixItems", "contains", "additionalProperties", "propertyNames"),
    *("anyOf", "allOf", "oneOf", "not", "if", "then", "else"),
)
LOOKAROUND_OR_BACKREFERENCE = re.compile(r"\(\?<?[=!]|(?<!\\)\\[1-9]")


def check_schemas(body: Json, model: Model) -> None:
    tools = {f"tools.{i}.input_schema": t for i, t in enumerate(body.get("tools", [])) if "input_schema" in t}
    every = {path: tool["input_schema"] for path, tool in tools.items()}
    enforced = {path: tool["input_schema"] for path, tool in tools.items() if tool.get("strict")}
    if (schema := output_schema(body)) is not None:
        every["output_config.format.schema"] = enforced["output_config.format.schema"] = schema
    if not model.takes_nonstandard_keywords:
        for path, root in every.items():
            check_keywords_are_standard(root, path)
    for path, root in enforced.items():
        check_enforceable(root, path)
    check_totals(body, list(enforced.values()))


def subschemas(node: Json, path: str) -> Iterator[tuple[str, Json]]:
    """`node` and every schema within it, each with its path."""
    yield path, node
    for keyword, value in node.items():
        for step, child in children(keyword, value):
            if isinstance(child, dict):
                yield from subschemas(child, f"{path}.{step}")


def children(keyword: str, value: Any) -> list[tuple[str, Any]]:
    if keyword in HOLD_SCHEMAS_BY_NAME:
        require(isinstance(value, dict), f"JSON schema is invalid: '{keyword}' must be an object")
        return [(f"{keyword}.{name}", child) for name, child in value.items()]
    if keyword not in HOLD_SCHEMAS:
        return []
    if isinstance(value, list):
        return [(f"{keyword}.{index}", child) for index, child in enumerate(value)]
    return [(keyword, value)]


def check_keywords_are_standard(root: Json, root_path: str) -> None:
    for path, node in subschemas(root, root_path):
        unknown = sorted(node.keys() - SUPPORTED - UNSUPPORTED)
        require(not unknown, f"{path}: nonstandard keywords are not supported: {', '.join(unknown)}")


def check_enforceable(root: Json, root_path: str) -> None:
    for path, node in subschemas(root, root_path):
        check_structure(node, path)
        check_values(node, path)
    check_references(root, root, root_path, followed=())


def check_structure(node: Json, path: str) -> None:
    unsupported = sorted(node.keys() & UNSUPPORTED)
    require(not unsupported, f"{path}: keywords are not supported: {', '.join(unsupported)}")
    require(
        node.keys() & {"type", "anyOf", "allOf", "$ref", "enum", "const"}, f"{path}: Schema must have a type"
    )
    require(all(each in TYPES for each in types_of(node)), f"{path}: unknown type {node.get('type')!r}")
    if "anyOf" in node:
        require(
            not node.keys() & {"type", "properties"}, f"{path}: anyOf cannot be beside type or properties"
        )
    if "object" in types_of(node) or "properties" in node:
        require(node.get("additionalProperties") is False, f"{path}: 'additionalProperties' must be false")


def check_values(node: Json, path: str) -> None:
    constants = [*node.get("enum", []), node.get("const")]
    require(
        not any(isinstance(each, dict | list) for each in constants), f"{path}: enum and const must be scalar"
    )
    require(node.get("minItems", 0) in (0, 1), f"{path}: 'minItems' must be 0 or 1")
    require(node.get("format") in (None, *FORMATS), f"{path}: format {node.get('format')!r} is not supported")
    require(
        not LOOKAROUND_OR_BACKREFERENCE.search(node.get("pattern", "")), f"{path}: pattern is too complex"
    )


def types_of(node: Json) -> list[Any]:
    declared = node.get("type", [])
    return declared if isinstance(declared, list) else [declared]


def check_references(node: Json, root: Json, path: str, followed: tuple[str, ...]) -> None:
    for reference in (each["$ref"] for _, each in subschemas(node, path) if "$ref" in each):
        require(reference not in followed, f"{path}: recursive schemas are not supported: {reference}")
        check_references(resolve(reference, root, path), root, path, (*followed, reference))


def resolve(reference: str, root: Json, path: str) -> Json:
    document, *steps = reference.split("/")
    require(document == "#", f"{path}: external references are not supported: {reference}")
    target: Any = root
    for step in steps:
        target = target.get(step.replace("~1", "/").replace("~0", "~"))
        if not isinstance(target, dict):
            raise Rejection(f"{path}: reference leads nowhere: {reference}")
    return target


def check_totals(body: Json, enforced: list[Json]) -> None:
    nodes = [node for root in enforced for _, node in subschemas(root, "")]
    properties = [(node, name, value) for node in nodes for name, value in node.get("properties", {}).items()]
    optional = sum(name not in node.get("required", []) for node, name, _ in properties)
    unions = sum(is_union(value) for _, _, value in properties)
    strict = sum(bool(tool.get("strict")) for tool in body.get("tools", []))
    require(
        optional <= MAX_OPTIONAL_PROPERTIES, f"Schemas contain too many optional properties ({optional})."
    )
    require(unions <= MAX_UNION_PROPERTIES, f"Schemas contain too many union-typed properties ({unions}).")
    require(strict <= MAX_STRICT_TOOLS, f"Too many strict tools ({strict}).")


def is_union(schema: object) -> bool:
    return isinstance(schema, dict) and ("anyOf" in schema or len(types_of(schema)) > 1)
