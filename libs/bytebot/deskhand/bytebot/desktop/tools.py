"""The sixteen MCP tools."""

import asyncio
import base64
import io
from functools import cache
from typing import Any
from urllib.parse import quote

import mcp_types as types
import msgspec
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from PIL import Image

from deskhand.bytebot.desktop.actions import carry_out
from deskhand.bytebot.desktop.computer import SharedComputer
from deskhand.bytebot.desktop.requests import KINDS, request_in
from deskhand.bytebot.errors import Refusal
from deskhand.events.team.rights import Caller
from deskhand.runtime.storable import Unstorable, require_storable

_PREFIX = "computer_"
_MOST_IMAGE_CHARACTERS = 990_000
_under_way: set["asyncio.Task[types.CallToolResult]"] = set()


def server_for(shared: SharedComputer, caller: Caller) -> Server[Any]:
    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=_tools())

    async def call(_: ServerRequestContext[Any], params: types.CallToolRequestParams) -> types.CallToolResult:
        # Shielded, since the package cancels every await of a handler, also one that frees a lock.
        _under_way.add(calling := asyncio.create_task(_call(shared, caller, params)))
        calling.add_done_callback(_under_way.discard)
        return await asyncio.shield(calling)

    return Server(
        "bytebotd",
        version="0.0.1",
        get_tool_input_schema=lambda _: None,
        on_list_tools=list_tools,
        on_call_tool=call,
    )


async def _call(
    shared: SharedComputer, caller: Caller, params: types.CallToolRequestParams
) -> types.CallToolResult:
    action, arguments = params.name.removeprefix(_PREFIX), params.arguments or {}
    try:
        require_storable(arguments)
        reply = await carry_out(shared, caller, request_in(arguments | {"action": action}))
    except Unstorable as error:
        return _error(f"Error: {error}. {error.fix}")
    except Refusal as refusal:
        said = refusal.message
        return _error(f"Error: {said if isinstance(said, str) else said[0]['constraints']['isValid']}")
    if not reply["success"]:
        return _error(reply["message"])
    return types.CallToolResult(content=[await _content(action, reply)])


async def _content(action: str, reply: dict[str, Any]) -> types.ContentBlock:
    match action:
        case "screenshot":
            data = await asyncio.to_thread(small_enough, reply["image"])
            return types.ImageContent(data=data, mime_type="image/png")
        case "cursor_position":
            return types.TextContent(text=msgspec.json.encode(reply["data"]).decode())
        case "read_file":
            name, kind = f"file:///{quote(reply['name'])}", reply["mediaType"]
            file = types.BlobResourceContents(uri=name, mime_type=kind, blob=reply["data"])
            return types.EmbeddedResource(resource=file)
        case _:
            return types.TextContent(text=reply.get("message", "Done."))


def small_enough(image: str) -> str:
    """With fewer colours if need be, and never fewer pixels, by which the client aims."""
    whole = Image.open(io.BytesIO(base64.b64decode(image)))
    for colours in (256, 16):
        if len(image) > _MOST_IMAGE_CHARACTERS:
            whole.quantize(colours, Image.Quantize.FASTOCTREE).save(png := io.BytesIO(), "PNG")
            image = base64.b64encode(png.getvalue()).decode()
    return image


def _error(text: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)


@cache
def _tools() -> list[types.Tool]:
    _, schemas = msgspec.json.schema_components(KINDS.values(), ref_template="{name}")
    tools = []
    for action, kind in KINDS.items():
        schema = _inlined(schemas[kind.__name__], schemas)
        del schema["properties"]["action"], schema["title"]
        schema["required"].remove("action")
        description = schema.pop("description")
        tools.append(types.Tool(name=_PREFIX + action, description=description, input_schema=schema))
    return tools


def _inlined(part: Any, schemas: dict[str, Any]) -> Any:
    """Not every client follows a reference, or takes an enumeration with no type."""
    if isinstance(part, list):
        return [_inlined(each, schemas) for each in part]
    if not isinstance(part, dict):
        return part
    if "$ref" in part or "anyOf" in part:
        given = [each for each in part.get("anyOf", ()) if each != {"type": "null"}]
        return _inlined(given[0] if given else schemas[part["$ref"]], schemas)
    typed = {"type": "string"} if "enum" in part else {}
    return typed | {name: _inlined(each, schemas) for name, each in part.items()}
