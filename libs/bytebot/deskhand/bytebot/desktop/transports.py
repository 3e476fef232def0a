"""MCP's two transports. The package's own for the older one logs what it cannot read, typed text and all."""

import asyncio
import uuid
from contextlib import suppress
from typing import Any

import anyio
import mcp_types as types
from anyio.streams.memory import MemoryObjectSendStream
from litestar.types import ASGIApp
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.message import SessionMessage

from deskhand.bus.tunnels import until_first_ends
from deskhand.bytebot.desktop.computer import SharedComputer
from deskhand.bytebot.desktop.tools import server_for
from deskhand.bytebot.errors import Refusal
from deskhand.events.team.rights import Caller

_KEEPALIVE_S = 15.0
_HEADERS = [(b"content-type", b"text/event-stream"), (b"x-accel-buffering", b"no")]
_NO_SESSION = "Session not found. Connect to GET /mcp again, and post to the same gateway."


class Transports:
    def __init__(self, shared: SharedComputer) -> None:
        self._shared = shared
        self._sessions: dict[tuple[str, str], MemoryObjectSendStream[SessionMessage | Exception]] = {}

    def exchange(self, caller: Caller, body: bytes) -> ASGIApp:
        """One request of Streamable HTTP."""

        async def serve(scope: Any, receive: Any, send: Any) -> None:
            async def read_again() -> Any:
                return unread.pop() if unread else await receive()

            async with manager.run():
                await manager.handle_request(scope, read_again, send)

        server, unread = server_for(self._shared, caller), [{"type": "http.request", "body": body}]
        manager = StreamableHTTPSessionManager(
            server, json_response=True, stateless=True, max_request_body_size=len(body) + 1
        )
        return serve

    def stream(self, caller: Caller) -> ASGIApp:
        """A session of the older transport, which lasts as long as its event stream."""

        async def serve(_: Any, receive: Any, send: Any) -> None:
            await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
            await until_first_ends(self._converse(caller, send), _until_gone(receive), _keep_alive(send))
            await send({"type": "http.response.body"})

        return serve

    async def post(self, caller: Caller, session: str, body: bytes) -> None:
        if (inbox := self._sessions.get((caller.actor, session))) is None:
            raise Refusal(404, _NO_SESSION)
        try:
            await inbox.send(SessionMessage(types.jsonrpc_message_adapter.validate_json(body, by_name=False)))
        except ValueError:
            raise Refusal(400, "body: send one JSON-RPC message.") from None
        except (anyio.BrokenResourceError, anyio.ClosedResourceError):
            raise Refusal(404, _NO_SESSION) from None

    async def _converse(self, caller: Caller, send: Any) -> None:
        async def pass_on() -> None:
            await _say(send, f"event: endpoint\ndata: /messages?sessionId={session}")
            async for each in said:
                data = each.message.model_dump_json(by_alias=True, exclude_unset=True)
                await _say(send, f"event: message\ndata: {data}")

        server, session = server_for(self._shared, caller), str(uuid.uuid4())
        inbox, heard = anyio.create_memory_object_stream[SessionMessage | Exception]()
        outbox, said = anyio.create_memory_object_stream[SessionMessage]()
        self._sessions[caller.actor, session] = inbox
        try:
            with inbox, heard, outbox, said:
                await until_first_ends(
                    server.run(heard, outbox, server.create_initialization_options()), pass_on()
                )
        finally:
            del self._sessions[caller.actor, session]


async def _say(send: Any, event: str) -> None:
    await send({"type": "http.response.body", "body": f"{event}\n\n".encode(), "more_body": True})


async def _keep_alive(send: Any) -> None:
    with suppress(OSError):
        while True:
            await asyncio.sleep(_KEEPALIVE_S)
            await _say(send, ": still here")


async def _until_gone(receive: Any) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
