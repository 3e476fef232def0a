"""Which fields of events, commands and messages hold free text. Ids, hashes and enums are never masked."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from msgspec import Struct, structs

from deskhand.runtime.masking import Mask

T = TypeVar("T")

PROSE = frozenset(
    {
        *("description", "title", "instructions", "params", "verify", "output_schema", "prompt", "context"),
        *("text", "thinking", "input", "arguments", "goal", "check", "target", "report", "result", "lessons"),
        *("reason", "note", "message", "error", "problem", "result_problem", "stuck", "failures"),
        *("left_out", "blocked", "application", "Control.name", "File.name", "ChildEnded.files"),
        *(
            "TaskForked.messages",
            "TaskForked.reports",
            "RowEnded.outputs",
            "TaskCreated.details",
            "TaskImported.details",
            "Piece.signature",
        ),
        *("near", "handle", "url", "appeared", "read", "values", "holds", "window", "approval", "example"),
        *("Target.name", "dialog", "Param.default", "remarks"),
    }
)


def masked(value: T, mask: Mask) -> T:
    return cast(T, _changed(value, mask.text, is_prose=False)) if mask else value


def has_prose(value: object) -> bool:
    return bool(_changed(value, lambda _: "", is_prose=False) != value)


def _changed(value: Any, change: Callable[[str], str], *, is_prose: bool) -> Any:
    match value:
        case Struct():
            kind = type(value)
            fields = {
                name: _changed(field, change, is_prose=name in PROSE or f"{kind.__name__}.{name}" in PROSE)
                for name, field in structs.asdict(value).items()
            }
            return kind(**fields)
        case dict():
            return {
                _changed(key, change, is_prose=is_prose): _changed(
                    item, change, is_prose=is_prose or key in PROSE
                )
                for key, item in value.items()
            }
        case list() | tuple():
            return type(value)(_changed(item, change, is_prose=is_prose) for item in value)
        case str() if is_prose:
            return change(value)
        case int() if is_prose and not isinstance(value, bool):  # A PIN, in `params` or a result.
            return value if (text := change(str(value))) == str(value) else text
        case _:
            return value
