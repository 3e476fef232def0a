"""Prints the OpenAPI document, with every event type added, for `npm run types`."""

import json

import msgspec

from deskhand.api.app import create_app
from deskhand.events import Event

PREFIX = "#/components/schemas/"


def references(value):
    if isinstance(value, dict):
        yield from [value["$ref"].removeprefix(PREFIX)] if "$ref" in value else ()
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from references(item)


def without_defaults(schema):
    for each in schema.get("properties", {}).values():
        each.pop("default", None)
    return schema


document = create_app(None, None, None, None, document_ui=True).openapi_schema.to_schema()
schemas = document["components"]["schemas"]
[event], parts = msgspec.json.schema_components([Event], ref_template=PREFIX + "{name}")
schemas |= parts | {"TaskEvent": {"oneOf": event["anyOf"]}}
operations = [operation for path in document["paths"].values() for operation in path.values()]
sent = list(references([operation.get("requestBody") for operation in operations]))
for name in sent:
    sent += set(references(schemas[name])) - set(sent)
for name, schema in schemas.items():
    without_defaults(schema)
    if name not in sent and "properties" in schema:  # The server leaves no field out.
        schema["required"] = list(schema["properties"])
print(json.dumps(document))
