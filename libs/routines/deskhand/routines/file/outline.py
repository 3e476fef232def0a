"""The plain part of YAML: text, lists and named fields, each with its line. No value is ever guessed at."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

_CUT = re.compile(r"[ \t]+#[^\s#]")
_MOST_DEPTH, _MOST_NODES = 10, 100_000
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_QUOTE = "If it is text, put it in quotes."


class BadFile(Exception):
    def __init__(self, line: int | None, why: str) -> None:
        super().__init__(f"Line {line}: {why}" if line else why)


class Node(NamedTuple):
    line: int
    value: "str | list[Node] | dict[str, Node]"
    is_blank: bool = False  # Nothing was written, not even quotes.
    is_cut: bool = False  # What follows it, such as `#5`, was probably not meant as a comment.


def outline_of(text: str) -> Node:
    try:
        return _Outliner(text).document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        hint = _hint(text)
        raise BadFile(mark.line + 1 if mark else None, f"it is not YAML: {error.problem}. {hint}") from None
    except (yaml.YAMLError, UnicodeError):
        raise BadFile(
            None, "It is not a text file, or holds a control character. Give a routine's file."
        ) from None


def _hint(text: str) -> str:
    """The usual causes are things that came along from a web page or a chat."""
    if text.lstrip().startswith("```"):
        return "Take the ``` lines out."
    if odd := re.search(r"^ *(?:-|\w+:)?\xa0", text, re.MULTILINE):
        line = text.count("\n", 0, odd.start()) + 1
        return f"Line {line} has a no-break space: put a plain one there."
    return "Indent with spaces, and put text that has `: ` or starts with a sign in quotes."


class _Outliner:
    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self._events: Iterator[Any] = yaml.parse(text, _LOADER)
        self._count = 0

    def document(self) -> Node:
        next(self._events)
        if isinstance(next(self._events), yaml.StreamEndEvent):
            raise BadFile(None, "The file is empty. `deskhand routine export` writes one to start from.")
        root = self._node(next(self._events), 0)
        next(self._events)
        if not isinstance(more := next(self._events), yaml.StreamEndEvent):
            raise BadFile(_line(more), "a second document starts here. A file holds one routine.")
        return root

    def _node(self, event: Any, depth: int) -> Node:
        line, self._count = _line(event), self._count + 1
        if depth > _MOST_DEPTH or self._count > _MOST_NODES:
            raise BadFile(line, f"it is nested over {_MOST_DEPTH} deep, or has over {_MOST_NODES:,} parts.")
        if event.anchor or event.tag:
            raise BadFile(line, f"anchors, aliases and tags (&, *, !) are not read. Write it out. {_QUOTE}")
        if isinstance(event, yaml.ScalarEvent):
            is_plain = not event.style
            return Node(line, event.value, is_plain and not event.value, is_plain and self._is_cut(event))
        if isinstance(event, yaml.SequenceStartEvent):
            return Node(line, [self._node(item, depth + 1) for item in self._until_end()])
        return Node(line, self._fields(depth + 1))

    def _fields(self, depth: int) -> dict[str, Node]:
        fields = dict[str, Node]()
        for event in self._until_end():
            name = self._node(event, depth)
            if not isinstance(name.value, str):
                raise BadFile(name.line, "text that starts with {{ must be in quotes, as in '{{name}}'.")
            if name.value in fields:
                first = fields[name.value].line
                raise BadFile(
                    name.line, f"`{name.value[:80]}` is given twice, first on line {first}. Keep one."
                )
            fields[name.value] = self._node(next(self._events), depth)._replace(line=name.line)
        return fields

    def _until_end(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _is_cut(self, event: Any) -> bool:
        end = event.end_mark
        return end.line < len(self._lines) and _CUT.match(self._lines[end.line], end.column) is not None


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1
