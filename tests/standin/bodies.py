"""Small requests, and a plain HTTP client that will send even those that the SDK would not."""

import base64
import io
import json
from contextlib import closing
from functools import cache
from http.client import HTTPConnection
from typing import Any

from PIL import Image

from tests.support.standin import StandIn

Json = dict[str, Any]

SONNET = "claude-sonnet-5-6"
HAIKU = "claude-haiku-5-5"
OLD_HAIKU = "claude-haiku-4-5"
TOOLSET = {"type": "computer_toolset_20260801"}
BASH = {"type": "bash_20250124", "name": "bash"}
MARKER = {"type": "ephemeral"}
HEADERS = {"anthropic-version": "2026-10-21", "authorization": "Bearer test-key"}


def connect(model: StandIn) -> HTTPConnection:
    return HTTPConnection(model.url.removeprefix("http://"), timeout=10)


def post(model: StandIn, body: Json | bytes, headers: Json = HEADERS) -> tuple[int, Json]:
    with closing(connect(model)) as connection:
        connection.request(
            "POST", "/v1/messages", json.dumps(body) if isinstance(body, dict) else body, headers
        )
        response = connection.getresponse()
        return response.status, json.load(response)


def request(*history: Json, **fields: Any) -> Json:
    return {"model": SONNET, "max_tokens": 1000, "messages": [*history] or [user("Save it.")], **fields}


def without(value: Json, field: str) -> Json:
    return {name: item for name, item in value.items() if name != field}


def user(*content: str | Json) -> Json:
    return {"role": "user", "content": [words(each) if isinstance(each, str) else each for each in content]}


def assistant(*content: str | Json) -> Json:
    return {**user(*content), "role": "assistant"}


def words(text: str, **fields: Any) -> Json:
    return {"type": "text", "text": text, **fields}


def call(id_: str = "toolu_1", **fields: Any) -> Json:
    return {"type": "tool_use", "id": id_, "name": "screenshot", "input": {}, **fields}


def result(id_: str = "toolu_1", **fields: Any) -> Json:
    return {"type": "tool_result", "tool_use_id": id_, "content": "OK", **fields}


def tool_round(*answer: str | Json, **call_fields: Any) -> Json:
    return request(user("Go."), assistant(call(**call_fields)), user(*answer))


def member_round(**result_fields: Any) -> Json:
    return tool_round(result(**{"toolset_name": "computer", **result_fields}), toolset_name="computer")


def custom_tool(name: str = "ask", schema: Json | None = None, **fields: Any) -> Json:
    return {"name": name, "input_schema": schema or record(), **fields}


def record(**properties: Json) -> Json:
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def asking_for(schema: Json, **fields: Any) -> Json:
    return request(output_config={"format": {"type": "json_schema", "schema": schema}}, **fields)


@cache
def pixels(width: int = 8, height: int = 8, format: str = "PNG") -> bytes:
    buffer = io.BytesIO()
    Image.new("L", (width, height)).save(buffer, format)
    return buffer.getvalue()


def image(data: bytes | None = None, media_type: str = "image/png", **fields: Any) -> Json:
    source = {"type": "base64", "media_type": media_type, "data": base64.b64encode(data or pixels()).decode()}
    return {"type": "image", "source": source, **fields}
