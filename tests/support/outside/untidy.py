"""A server of an older protocol, written by hand, with what real ones get wrong."""

import json
import sys

TEXT = {"type": "string"}
SCHEMAS = {
    "no_schema": None,
    "no_type": {"properties": {"a": TEXT}, "required": True},
    "either": {
        "oneOf": [
            {"properties": {"id": TEXT, "by": {"const": "id"}}, "required": ["id", "by"]},
            {"properties": {"name": TEXT, "by": {"const": "name"}}, "required": ["name", "by"]},
        ]
    },
    "tree": {
        "$ref": "#/definitions/Node",
        "definitions": {"Node": {"properties": {"below": {"type": "array", "items": {"$ref": "#"}}}}},
    },
    "vendor.words/and spaces": {
        "type": "object",
        "x-order": 1,
        "properties": {
            "a": {"type": "any", "nullable": True, "required": True, "exclusiveMinimum": True},
            "list": {"type": "array"},
            "$filter": TEXT,
            "far": {"$ref": "https://example.com/schema.json"},
            "word": "string",
        },
    },
    "long" * 30: {"properties": {f"p{n}": TEXT | {"description": "word " * 500} for n in range(100)}},
}
TOOLS = [
    {"name": name, "description": "Much to say. " * 1000, "inputSchema": schema, "outputSchema": {}}
    for name, schema in SCHEMAS.items()
] + [{"name": f"more_{number}", "inputSchema": {"type": "object"}} for number in range(300)]


def answer(method, params):
    if method == "initialize":
        about = {"name": "untidy", "version": "0"}
        return {
            "result": {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}}, "serverInfo": about}
        }
    if method == "tools/list":
        end = int(params.get("cursor", 0)) + 100
        return {
            "result": {"tools": TOOLS[end - 100 : end]} | ({"nextCursor": str(end)} if TOOLS[end:] else {})
        }
    if method == "tools/call":
        return {"result": {"content": [{"type": "text", "text": f"{params['name']} ran.\0" + "." * 50_000}]}}
    return {"error": {"code": -32601, "message": "Method not found"}}


if __name__ == "__main__":
    print("Starting up!", flush=True)
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            reply = answer(request["method"], request.get("params") or {})
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | reply), flush=True)
