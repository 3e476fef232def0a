"""What an endpoint offers and answers, in terms that need nothing from the `mcp` package."""

from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from msgspec import Struct

Progress = Callable[[float, str], Awaitable[None]]


class Tool(Struct, frozen=True):
    name: str
    description: str
    schema: dict[str, Any]
    only_reads: bool = False


class File(Struct, frozen=True):
    data: bytes
    media_type: str
    address: str = ""


class Answer(Struct, frozen=True):
    text: str = ""
    file: File | None = None
    fields: dict[str, Any] | None = None
    is_error: bool = False


class Toolbox(Protocol):
    """One caller's tools, for one request."""

    @property
    def instructions(self) -> str: ...

    async def tools(self) -> list[Tool]: ...

    async def call(self, name: str, arguments: dict[str, Any], progress: Progress) -> Answer: ...
