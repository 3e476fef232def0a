"""A request's fields, whether they came as JSON or as a form."""

import asyncio
import base64
import io
import re
from typing import Any
from urllib.parse import parse_qsl

import multipart
from litestar import Request

from deskhand.bytebot.errors import Refusal
from deskhand.runtime import storable

_MAX_FIELDS = 1000
_KEY = re.compile(r"([^\[\]]+)((?:\[[^\[\]]*\]){0,8})")


async def fields_of(request: Request[Any, Any, Any]) -> dict[str, Any]:
    """A form's values are strings, and its files have the fields that they have in JSON."""
    kind, options = request.content_type
    body = await Request.body(request)  # The gateway's own counts the values of JSON, which a file is not.
    if not body or body.lstrip().startswith(b"{"):  # `curl -d` calls JSON a form.
        fields = await request.json()
    elif kind.lower() == "application/x-www-form-urlencoded":
        fields = _nested(await asyncio.to_thread(_urlencoded, body))
    elif kind.lower() == "multipart/form-data":
        fields = _nested(await asyncio.to_thread(_parts, body, options.get("boundary", "").strip('"')))
    else:
        fields = await request.json()
    if not isinstance(fields, dict):
        raise Refusal(400, "body: send a JSON object or a form.")
    return fields


def _urlencoded(body: bytes) -> list[tuple[str, Any]]:
    try:
        return parse_qsl(body.decode(), keep_blank_values=True, errors="strict", max_num_fields=_MAX_FIELDS)
    except ValueError:
        raise Refusal(400, f"body: send a form in UTF-8, of at most {_MAX_FIELDS} fields.") from None


def _parts(body: bytes, boundary: str) -> list[tuple[str, Any]]:
    room = len(body) + 1  # So that no file, which may hold a secret, is spooled to the disk.
    try:
        parser = multipart.MultipartParser(
            io.BytesIO(body), boundary, part_limit=_MAX_FIELDS, spool_limit=room, memory_limit=room
        )
        # A browser sends a part with no name and no bytes when no file was picked.
        return [(part.name, _value_of(part)) for part in parser if part.filename != "" or part.size]
    except (ValueError, LookupError) as error:
        raise Refusal(400, f"body: it is not multipart/form-data in UTF-8: {error}.") from None


def _value_of(part: multipart.MultipartPart) -> Any:
    if part.filename is None:
        return part.value
    return {"name": part.filename, "type": part.content_type, "base64": base64.b64encode(part.raw).decode()}


def _nested(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """As Express reads a form: `a[b]` is an object, and `a[0]`, `a[]` or a repeated `a` is a list."""
    fields: dict[str, Any] = {}
    for key, value in pairs:
        parts = _KEY.fullmatch(key)
        *path, last = [parts[1], *re.findall(r"\[(.*?)\]", parts[2])] if parts else [key]
        within = fields
        for name in path:
            within = within.setdefault(name or str(len(within)), {})
            if not isinstance(within, dict):
                raise Refusal(400, f"{key[:200]}: that field is given in two ways. Keep one.")
        last = last or str(len(within))
        if last not in within:
            within[last] = value
        else:
            within[last] = [*(within[last] if isinstance(within[last], list) else [within[last]]), value]
    try:
        storable.require_storable(fields)
    except storable.Unstorable as error:
        raise Refusal(400, f"{error.path.removeprefix('.') or 'body'}: {error}. {error.fix}") from None
    return {name: _with_lists(value) for name, value in fields.items()}


def _with_lists(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if all(re.fullmatch(r"[0-9]{1,9}", key) for key in value):
        return [_with_lists(value[key]) for key in sorted(value, key=int)]
    return {key: _with_lists(each) for key, each in value.items()}
