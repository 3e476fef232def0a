"""Answers one request of streamable HTTP, with a server that lasts no longer than it."""

import asyncio
import base64
from contextlib import suppress
from typing import Any

import mcp_types as types
import msgspec
from litestar import Request
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from deskhand.api.bodies import require_storable
from deskhand.api.mcp.task_tools import WAIT
from deskhand.api.mcp.tools import Answer, File, Tool, Toolbox
from deskhand.api.problems import MAX_BODY_BYTES, respond_with_problem
from deskhand.bus.desks import Refused
from deskhand.tools.catalog import BadCall

_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_under_way: set["asyncio.Task[Answer]"] = set()


class _Params(msgspec.Struct):
    name: str = ""


class _Message(msgspec.Struct):
    params: _Params


class Exchange:
    """An ASGI application."""

    def __init__(self, request: Request[Any, Any, Any], body: bytes, toolbox: Toolbox) -> None:
        self._request, self._body, self._toolbox = request, body, toolbox

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        server: Server[Any] = Server(
            "deskhand",
            version=self._request.app.openapi_schema.info.version,
            instructions=self._toolbox.instructions,
            get_tool_input_schema=lambda _: None,  # No argument travels in a header.
            on_list_tools=self._list,
            on_call_tool=self._call,
        )
        # Only a wait is streamed, for its progress: clients limit an event to less than a screenshot can be.
        sessions = StreamableHTTPSessionManager(
            server,
            json_response=not _is_wait(self._body),
            stateless=True,
            max_request_body_size=MAX_BODY_BYTES,
        )
        unread = [{"type": "http.request", "body": self._body}]

        async def receive_anew() -> Any:
            return unread.pop() if unread else await receive()

        async with sessions.run():
            await sessions.handle_request(scope, receive_anew, send)

    async def _list(self, *_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_tool(tool) for tool in await self._toolbox.tools()])

    async def _call(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        # In a task of its own: the package cancels every await of a handler, also one that frees a lock.
        answering = asyncio.create_task(self._answer(context, params.name, params.arguments or {}))
        _under_way.add(answering)
        answering.add_done_callback(_under_way.discard)
        try:
            return _result(await asyncio.shield(answering))
        finally:
            if params.name == WAIT:
                answering.cancel()

    async def _answer(
        self, context: ServerRequestContext[Any], name: str, arguments: dict[str, Any]
    ) -> Answer:
        async def progress(done: float, message: str) -> None:
            await context.session.report_progress(done, None, message)

        try:
            require_storable(arguments, "")
            return await self._toolbox.call(name, arguments, progress)
        except (BadCall, Refused) as error:
            return Answer(str(error), is_error=True)
        except Exception as error:  # noqa: BLE001  It is told, and logged, as for any route.
            return Answer(respond_with_problem(self._request, error).content.detail, is_error=True)


def _is_wait(body: bytes) -> bool:
    with suppress(msgspec.DecodeError, RecursionError, UnicodeError):
        return msgspec.json.decode(body, type=_Message).params.name == WAIT
    return False


def _tool(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=tool.only_reads)
    return types.Tool(
        name=tool.name, description=tool.description, input_schema=tool.schema, annotations=hints
    )


def _result(answer: Answer) -> types.CallToolResult:
    text = answer.text or (msgspec.json.encode(answer.fields).decode() if answer.fields else "")
    content: list[types.ContentBlock] = [types.TextContent(text=text)] if text or not answer.file else []
    if answer.file:
        content.append(_block(answer.file))
    return types.CallToolResult(content=content, structured_content=answer.fields, is_error=answer.is_error)


def _block(file: File) -> types.ContentBlock:
    data = base64.b64encode(file.data).decode()
    if file.media_type in _PICTURES:
        return types.ImageContent(data=data, mime_type=file.media_type)
    contents = types.BlobResourceContents(uri=file.address, mime_type=file.media_type, blob=data)
    return types.EmbeddedResource(resource=contents)
