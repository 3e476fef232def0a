"""From a file's text to a script and its pictures, or to the line that is wrong."""

import base64
import re
from difflib import get_close_matches
from typing import Any

from msgspec import inspect
from msgspec.structs import replace

from deskhand.events.script import RoutineStep, Script
from deskhand.events.team.routines import MOST_FILE_BYTES
from deskhand.routines.checking import Unsound, check_script, may_commit, pictures_used
from deskhand.routines.file.outline import BadFile, Node, outline_of
from deskhand.runtime.text import is_clean

FORMAT = 1

_SCRIPT = inspect.type_info(Script)
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def read_routine(text: str) -> tuple[Script, dict[str, bytes]]:
    """Raises `BadFile`."""
    if len(text) > MOST_FILE_BYTES:
        raise BadFile(None, f"The file is over {MOST_FILE_BYTES >> 20} MiB. Use fewer or smaller pictures.")
    root = outline_of(text)
    if not isinstance(root.value, dict) or "format" not in root.value:
        raise BadFile(None, f"It is not a routine: that starts with `format: {FORMAT}`, and has `steps`.")
    fields = dict(root.value)
    if (format_ := fields.pop("format")).value != str(FORMAT):
        raise BadFile(
            format_.line, f"this deskhand reads format {FORMAT} only. Upgrade it, or correct the line."
        )
    pictures = _pictures(fields.pop("pictures", Node(1, {})))
    script: Script = _converted(Node(root.line, fields), _SCRIPT, "the file")
    if script.steps:
        written = _items(fields["steps"], "steps")
        script = replace(script, steps=tuple(map(_with_caution, script.steps, written)))
    try:
        check_script(script, pictures)
    except Unsound as unsound:
        raise BadFile(_line_at(root, unsound.path), str(unsound)) from None
    used = pictures_used(script)
    return script, {name: png for name, png in pictures.items() if name in used}


def _with_caution(step: RoutineStep, written: Node) -> RoutineStep:
    said = _fields(written, "a step").get("commits")
    return step if said and not said.is_blank else replace(step, commits=may_commit(step))


def _converted(node: Node, kind: inspect.Type, name: str) -> Any:
    match kind:
        case inspect.UnionType(types=(one, _)):  # With None, which is said by leaving it out.
            return _converted(node, one, name)
        case inspect.StructType():
            return _struct(node, kind, name)
        case inspect.VarTupleType(item_type=item):
            return tuple(_converted(each, item, f"each of {name}") for each in _items(node, name))
        case inspect.TupleType(item_types=items):
            if len(given := _items(node, name)) != len(items):
                raise BadFile(node.line, f"{name} takes {len(items)} numbers, such as [40, 12].")
            return tuple(_converted(each, item, name) for each, item in zip(given, items, strict=True))
        case inspect.DictType():
            return {key: _text(each, f"`{key}`") for key, each in _fields(node, name).items()}
        case inspect.StrType():
            return _text(node, name)
        case _:
            return _scalar(node, kind, name)


def _struct(node: Node, kind: inspect.StructType, name: str) -> Any:
    known, values = {field.name: field for field in kind.fields}, {}
    for key, part in _fields(node, name).items():
        if key not in known:
            raise BadFile(part.line, f"there is no field `{key[:80]}` here. {_choices(key, [*known])}")
        if not part.is_blank or _takes_text(known[key].type):
            values[key] = _converted(part, known[key].type, f"`{key}`")
    if missing := [key for key, field in known.items() if field.required and key not in values]:
        raise BadFile(node.line, f"{name} needs `{missing[0]}`.")
    return kind.cls(**values)


def _takes_text(kind: inspect.Type) -> bool:
    return isinstance(kind.types[0] if isinstance(kind, inspect.UnionType) else kind, inspect.StrType)


def _scalar(node: Node, kind: inspect.Type, name: str) -> object:
    word = _text(node._replace(is_cut=False), name).strip().lower()
    match kind:
        case inspect.LiteralType(values=words):
            if word not in words:
                raise BadFile(
                    node.line, f"{name} cannot be “{word[:80]}”. {_choices(word, [*map(str, words)])}"
                )
            return word
        case inspect.BoolType() if word in _TRUTHS:
            return _TRUTHS[word]
        case inspect.IntType() if re.fullmatch(r"-?[0-9]{1,9}", word):
            return int(word)
        case inspect.FloatType() if re.fullmatch(r"-?[0-9]{1,9}(\.[0-9]+)?", word):
            return float(word)
        case _:
            wanted = {inspect.BoolType: "true or false", inspect.IntType: "a whole number"}
            raise BadFile(node.line, f"{name} must be {wanted.get(type(kind), 'a number')}.")


def _text(node: Node, name: str) -> str:
    if not isinstance(node.value, str):
        raise BadFile(node.line, f"{name} takes one value. If it is text, put it in quotes.")
    if node.is_cut:
        raise BadFile(
            node.line, f"# ends {name} here. Put the text in quotes, or a space after a comment's #."
        )
    if not is_clean(node.value):
        raise BadFile(node.line, f"{name} holds a NUL or a lone surrogate. Remove that character.")
    return node.value


def _items(node: Node, name: str) -> list[Node]:
    if not isinstance(node.value, list):
        raise BadFile(node.line, f"{name} must be a list, with `- ` before each item.")
    return node.value


def _fields(node: Node, name: str) -> dict[str, Node]:
    if not isinstance(node.value, dict):
        raise BadFile(node.line, f"{name} must have fields, each as `name: value`.")
    return node.value


def _choices(given: str, known: list[str]) -> str:
    near = get_close_matches(given[:80].lower(), known, n=1)
    return f"Did you mean `{near[0]}`?" if near else f"Use one of: {', '.join(known)}."


def _pictures(node: Node) -> dict[str, bytes]:
    pictures = {}
    for name, each in ({} if node.is_blank else _fields(node, "`pictures`")).items():
        try:
            pictures[name] = base64.b64decode("".join(_text(each, "a picture").split()), validate=True)
        except ValueError:
            raise BadFile(
                each.line, f"the picture {name[:80]} is not base64. Export the file again."
            ) from None
    return pictures


def _line_at(node: Node, path: tuple[str | int, ...]) -> int:
    for part in path:
        if isinstance(node.value, dict) and isinstance(part, str):
            node = node.value.get(part, node)
        elif isinstance(node.value, list) and isinstance(part, int):
            node = node.value[part]
    return node.line
