"""The ways a script can have a call go wrong. None of them counts as an answer."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass

from .replies import Reply


@dataclass(frozen=True)
class HttpError:
    status: int
    type: str
    message: str
    _: KW_ONLY
    error_code: str | None = None
    headers: Mapping[str, str] | None = None


@dataclass(frozen=True)
class StreamError:
    """An `error` event after the stream has begun with status 200."""

    type: str
    message: str


@dataclass(frozen=True)
class CutStream:
    """The body ends cleanly, part way through the last tool call's input (or else the last block)."""

    reply: Reply


@dataclass(frozen=True)
class TornStream:
    """The connection drops in the middle of a chunk."""

    reply: Reply


@dataclass(frozen=True)
class EmptyBody:
    """Status 200 and nothing more."""


@dataclass(frozen=True)
class EndlessPings:
    """The stream begins, and then sends only pings until the client hangs up."""


@dataclass(frozen=True)
class StalledStream:
    """As `CutStream`, but then it sends only pings until the client hangs up."""

    reply: Reply


@dataclass(frozen=True)
class BrokenToolJson:
    """The stream runs to its end, but the last tool call's input is not JSON."""

    reply: Reply

    def __post_init__(self) -> None:
        if not any(block["type"] == "tool_use" for block in self.reply.blocks):
            raise ValueError("BrokenToolJson needs a reply with a tool call to break.")


Fault = (
    HttpError
    | StreamError
    | CutStream
    | TornStream
    | EmptyBody
    | EndlessPings
    | StalledStream
    | BrokenToolJson
)
