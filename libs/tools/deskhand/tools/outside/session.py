"""One connection to an MCP server, through the official client."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from importlib.metadata import version
from typing import Any, TypeVar

import anyio
import httpx2
from mcp import Client, types
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError
from pydantic import ValidationError

from deskhand.events.team.servers import Connection
from deskhand.runtime.stopping import stop
from deskhand.tools.outside.schemas import fit_for_protocol
from deskhand.tools.outside.transports import Clues, open_transport
from deskhand.tools.outside.values import PROBLEM, Listed, Lost, Rejected, Unusable

T = TypeVar("T")

_MAX_TOOLS = 1000

for _name in ("mcp", "client"):  # The package logs what servers send, which may hold secrets.
    logging.getLogger(_name).addHandler(logging.NullHandler())
    logging.getLogger(_name).propagate = False


class Session:
    """The client must be entered and left in one asyncio task, so it gets its own."""

    def __init__(self, connection: Connection) -> None:
        self._clues = Clues()
        self._client: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
        self._leaving = asyncio.Event()
        self._holding = asyncio.create_task(self._hold(connection))

    async def tools(self, timeout_s: float) -> list[Listed]:
        """Asked afresh each time, so it also shows that the server is alive."""
        try:
            return await self._within(timeout_s, self._list())
        except Exception as error:  # noqa: BLE001 (what a server sends can raise anything in the client)
            cause = _innermost(error)
            printed = self._clues.printed.decode(errors="replace").strip()
            raise Unusable(self._why(cause, timeout_s), printed or str(cause)) from None

    async def call(self, name: str, arguments: dict[str, Any], timeout_s: float) -> dict[str, Any]:
        """The result, as the protocol spells it."""
        try:
            result = await self._within(timeout_s, self._client.result().call_tool(name, arguments))
        except Exception as error:  # noqa: BLE001
            cause = _innermost(error)
            why = self._why(cause, timeout_s)
            raise (Rejected(why) if self._is_refusal(cause) else Lost(why)) from None
        return result.model_dump(mode="json", by_alias=True, exclude_none=True)

    async def close(self) -> None:
        self._leaving.set()
        await asyncio.gather(self._holding, return_exceptions=True)

    async def _hold(self, connection: Connection) -> None:
        async def connect() -> None:
            async with AsyncExitStack() as stack:
                client = Client(
                    await open_transport(stack, connection, self._clues),
                    client_info=types.Implementation(name="deskhand", version=version("deskhand")),
                    validate_tool_results=False,
                    cache=None,
                    middleware=[_mend_listing],
                )
                self._client.set_result(await stack.enter_async_context(client))
                await anyio.sleep_forever()

        # Only anyio's kind of cancel lets the package finish ending a program.
        async with anyio.create_task_group() as group:
            group.start_soon(connect)
            await self._leaving.wait()
            group.cancel_scope.cancel()

    async def _list(self) -> list[Listed]:
        client, cursor = await asyncio.shield(self._client), None
        found: dict[str, Listed] = {}
        while True:
            page, known = await client.list_tools(cursor=cursor), len(found)
            for tool in page.tools:
                about, problem = tool.description or tool.title or "", (tool.meta or {}).get(PROBLEM)
                found.setdefault(
                    tool.name, Listed(tool.name, about, tool.input_schema, problem and str(problem))
                )
            if not (cursor := page.next_cursor) or len(found) == known or len(found) >= _MAX_TOOLS:
                return [*found.values()][:_MAX_TOOLS]

    async def _within(self, timeout_s: float, work: Awaitable[T]) -> T:
        working = asyncio.ensure_future(work)
        try:
            both: list[asyncio.Future[Any]] = [working, self._holding]
            await asyncio.wait(both, timeout=timeout_s, return_when=asyncio.FIRST_COMPLETED)
            if working.done():
                return working.result()
            if self._holding.done():
                raise self._holding.exception() or ConnectionError()
            raise TimeoutError
        finally:
            await stop(working)

    def _is_refusal(self, error: BaseException) -> bool:
        if not isinstance(error, MCPError) or isinstance(error, ConnectionClosedError):
            return False
        is_bad_call = error.code in (types.INVALID_PARAMS, types.METHOD_NOT_FOUND)
        is_turned_away = self._clues.refused_with in (401, 403, 413, 429)
        return is_bad_call or is_turned_away or isinstance(error, SessionNotFoundError)

    def _why(self, error: BaseException, timeout_s: float) -> str:
        match error, self._clues.refused_with:
            case TimeoutError(), _:
                return f"it did not answer within {timeout_s:g} s"
            case httpx2.ConnectError() | httpx2.ConnectTimeout(), _:
                return "no connection could be made to its address"
            case ConnectionClosedError() | ConnectionError() | httpx2.TransportError(), _:
                return "it stopped, or the connection to it broke"
            case MCPError(), (401 | 403) as status:
                return f"it refused the credentials (HTTP {status})"
            case MCPError(message=message), status:
                return f"it answered {f'HTTP {status}' if status else 'with an error'}: {message.rstrip('.')}"
            case ValidationError(), _:
                return "its answer does not follow the protocol"
            case OSError(), _:
                return "its program could not be started in its folder"
            case _:
                return f"talking to it failed with {type(error).__name__}"


async def _mend_listing(message: Any, send: Callable[[Any], Awaitable[Any]]) -> Any:
    """The package refuses a whole list for one untidy tool."""
    result = await send(message)
    if message.method != "tools/list" or not isinstance(result.get("tools"), list):
        return result
    tools = [
        {key: tool[key] for key in ("name", "title", "description") if isinstance(tool.get(key), str)}
        | ({"_meta": tool["_meta"]} if isinstance(tool.get("_meta"), dict) else {})
        | {"inputSchema": fit_for_protocol(tool.get("inputSchema"))}
        for tool in result["tools"]
        if isinstance(tool, dict) and isinstance(tool.get("name"), str)
    ]
    return result | {"tools": tools}


def _innermost(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error.__cause__ if isinstance(error.__cause__, httpx2.TransportError) else error
