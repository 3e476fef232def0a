"""What requests may hold, and the checks that a type cannot state."""

import base64
import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

import msgspec
from litestar import Request
from msgspec import Meta, Struct

from deskhand.api.problems import invalid
from deskhand.events.values import Priority
from deskhand.runtime import storable

_MAX_VALUES = 200_000
_TOKEN = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|([,\[{])', re.DOTALL)  # A string, or what comes before a value.
_MAX_PARAMS_CHARS = 100_000

Text = Annotated[str, Meta(max_length=100_000)]
Name = Annotated[str, Meta(min_length=1, max_length=200)]
Label = Annotated[str, Meta(pattern=r"^[a-z0-9_.=-]{1,64}$")]


class Body(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class BudgetBody(Body, frozen=True):
    usd: Annotated[float, Meta(gt=0, le=10**9)] | None = None
    turns: Annotated[int, Meta(gt=0, le=10**9)] | None = None
    seconds: Annotated[float, Meta(gt=0, le=10**9)] | None = None


class ModelsBody(Body, frozen=True):
    planner: str | None = None
    executor: str | None = None
    reflector: str | None = None
    summarizer: str | None = None


class Attachment(Body, frozen=True):
    name: str
    base64: str


class NewTask(Body, frozen=True):
    description: Text
    title: Annotated[str, Meta(max_length=200)] | None = None
    params: dict[str, Any] | None = None
    priority: Priority | None = None
    run_at: Annotated[str, Meta(extra_json_schema={"format": "date-time"})] | None = None
    review: bool | None = None
    budget: BudgetBody | None = None
    computer: str | None = None
    labels: Annotated[list[Label], Meta(max_length=20)] | None = None
    files: Annotated[list[Attachment], Meta(max_length=100)] | None = None
    verify: Text | None = None
    output_schema: dict[str, Any] | bool | None = None
    approve_plan: bool | None = None
    model: str | None = None
    models: ModelsBody | None = None
    bot: Name | None = None
    workspace: Name | None = None
    session: Name | None = None


class Move(Body, frozen=True):
    workspace: Name | None = None
    position: Annotated[float, Meta(description="Lower comes first in the sidebar.")] | None = None


class NewComputer(Body, frozen=True):
    name: Annotated[str, Meta(min_length=1, max_length=64)]
    kind: Literal["persistent", "attached"] = "persistent"
    machine: str | None = None
    workspace: Name | None = None
    labels: Annotated[list[Label], Meta(max_length=20)] | None = None


class Hold(Body, frozen=True):
    hold: int | None = None


class Inspection(Body, frozen=True):
    command: Text


class NewMessage(Body, frozen=True):
    text: Text


class Resumption(Body, frozen=True):
    budget: BudgetBody | None = None
    model: str | None = None
    models: ModelsBody | None = None


class Approval(Body, frozen=True):
    version: Annotated[int, Meta(ge=1, description="The task's version when the person looked.")] | None = (
        None
    )


class Rejection(Approval, frozen=True):
    note: Text | None = None


class CheckedRequest(Request[Any, Any, Any]):
    async def body(self) -> bytes:
        body = await super().body()
        if _has_too_many_parts(body):
            raise invalid("body", f"it holds over {_MAX_VALUES:,} values. Attach such data as a file.")
        return body or b"{}"  # So that the error names the field that is missing.

    async def json(self) -> Any:
        """Read with the lenient standard parser, so that a broken string's field can be named."""
        try:
            value = json.loads(await self.body())
        except RecursionError:
            raise invalid("body", f"it is nested more than {storable.MAX_DEPTH} deep.") from None
        except ValueError as error:
            raise invalid("body", f"it is not JSON in UTF-8: {error}.") from None
        require_storable(value, "")
        return value


def _has_too_many_parts(body: bytes) -> bool:
    """Parsed, `[[],[],…]` takes thirty times its size, so it is counted first."""
    if sum(map(body.count, (b",", b"[", b"{"))) <= _MAX_VALUES:
        return False
    values = 0
    for number, token in enumerate(_TOKEN.finditer(body)):
        values += token.lastindex or 0
        if values > _MAX_VALUES or number > 3 * _MAX_VALUES:  # A value may be a string, and have a key.
            return True
    return False


def require_storable(value: object, field: str) -> None:
    try:
        storable.require_storable(value)
    except storable.Unstorable as error:
        where = f"{field}{error.path}".removeprefix(".") or "body"
        raise invalid(where, f"{error}. {error.fix}".strip()) from None


def require_words(text: str, field: str) -> str:
    if not text.strip():
        raise invalid(field, "it is empty. Say it in words.")
    return text


def checked_params(params: dict[str, Any] | None) -> dict[str, Any]:
    if len(json.dumps(params, ensure_ascii=False)) > _MAX_PARAMS_CHARS:
        raise invalid("params", f"they are over {_MAX_PARAMS_CHARS} characters. Attach them as a file.")
    return params or {}


def checked_time(text: str | None) -> datetime | None:
    if text is None:
        return None
    with suppress(msgspec.ValidationError):
        run_at = msgspec.convert(text, datetime)
        if run_at.tzinfo and 1970 <= run_at.year <= 9000:
            return run_at.astimezone(UTC)
    raise invalid("run_at", "give a time from 1970 to 9000 with its zone, such as 2030-01-31T09:00:00+01:00.")


def decoded_files(attachments: list[Attachment]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for index, attachment in enumerate(attachments):
        name, field = attachment.name, f"files[{index}]"
        if name in ("", ".", "..") or re.search(r"[/\\\x00-\x1f]", name) or len(name.encode()) > 255:
            raise invalid(f"{field}.name", "give a plain file name of at most 255 bytes, with no folder.")
        if name in files:
            raise invalid(f"{field}.name", f"two files are named {name}. Rename one.")
        try:
            # The base64 command wraps its lines.
            unwrapped = attachment.base64.encode().translate(None, b" \t\n\r\v\f")
            files[name] = base64.b64decode(unwrapped, validate=True)
        except ValueError as error:
            raise invalid(f"{field}.base64", f"it is not base64: {error}.") from None
    return files
