"""What passes between a server and the executor. None of it needs the slow import of `mcp`."""

from typing import Any

from msgspec import Struct

from deskhand.events.team.servers import Server
from deskhand.tools.names import PYTHON

PROBLEM = "deskhand/problem"  # In the `_meta` of a Python tool that does not load.


class Listed(Struct, frozen=True):
    name: str  # The server's own.
    description: str
    schema: dict[str, Any]
    problem: str | None = None  # Why a Python tool does not load.


class Unusable(Exception):
    """Nothing was run. `detail` may show how the server is set up, so it is for admins only."""

    def __init__(self, why: str, detail: str = "") -> None:
        super().__init__(why)
        self.detail = detail


class Rejected(Exception):
    """The server has answered that it does not take the call."""


class Lost(Exception):
    """The call was sent, and nothing says what came of it."""


def told_as(server: Server) -> str:
    return "The program that runs Python tools" if server.id == PYTHON else f"The server {server.name}"
