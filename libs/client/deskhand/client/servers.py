from collections.abc import Iterator, Mapping, Sequence
from typing import TypedDict, Unpack

from deskhand.client.transport import Transport, path_of
from deskhand.events.team.servers import ServerView, ToolView


class _Fields(TypedDict, total=False):
    command: str | None
    args: Sequence[str] | None
    env: Mapping[str, str] | None
    cwd: str | None
    url: str | None
    headers: Mapping[str, str] | None
    timeout_s: float | None


class Servers:
    """`Client.servers`: outside MCP servers. One is given by its name or its id."""

    def __init__(self, api: Transport) -> None:
        self._api = api

    def create(self, name: str, *, workspace: str | None = None, **fields: Unpack[_Fields]) -> ServerView:
        """Give `command` or `url`. The workspace "*" is all of them."""
        return self._api.post("/servers", ServerView, {"name": name, "workspace": workspace, **fields})

    def list(self, *, workspace: str | None = None) -> Iterator[ServerView]:
        return self._api.items("/servers", ServerView, workspace=workspace)

    def get(self, server: str) -> ServerView:
        return self._api.get(path_of("servers", server), ServerView)

    def change(self, server: str, **fields: Unpack[_Fields]) -> ServerView:
        return self._api.patch(path_of("servers", server), ServerView, fields)

    def check(self, server: str) -> ServerView:
        """Have an executor connect. The answer has its `tools`, or a `problem`."""
        return self._api.post(path_of("servers", server, "check"), ServerView, {})

    def delete(self, server: str) -> None:
        self._api.delete(path_of("servers", server))

    def tools(self) -> Iterator[ToolView]:
        """The built-in and Python tools, which need no server."""
        return self._api.items("/tools", ToolView)
