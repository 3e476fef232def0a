"""Finds the teaching run's values in a text, however they are spelt there."""

import html
import json
import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple
from urllib.parse import quote, quote_plus

from deskhand.events.desk import PLACEHOLDER

Form = Literal["text", "address", "code"]
MASKED = re.compile(r"\[masked:(\w+)\]")
_HOST = re.compile(r"(?<=://)[^/\s'\"?#]+|(?<=\w@)[\w-]+(\.[\w-]+)+")
_AFTER_ESCAPE = re.compile(r"(%[0-9A-Fa-f]{2}|\\[nt])\Z")
_CODE_BEFORE_NUMBER = re.compile(r"([$&\[]|\s-|\s-[a-zA-Z] ?|\b(exit|sleep|return|timeout)[ (])\Z")
_WITHOUT_SPACES = 0x2E80  # From here on, scripts set no spaces between words.


class Found(NamedTuple):
    start: int
    end: int
    value: str
    filter: str = ""  # Where only the spelling tells how it has to be written.


def values_in(text: str, values: Mapping[str, str], form: Form = "text") -> list[Found]:
    """In the order of the text. Longer values are found first, and none within another."""
    taken = [found.span() for pattern in (PLACEHOLDER, MASKED) for found in pattern.finditer(text)]
    hosts, all_found = [found.span() for found in _HOST.finditer(text)], list[Found]()
    for value in sorted(set(filter(None, values.values())), key=lambda value: (-len(value), value)):
        for spelling, filter_ in _spellings(value, form).items():
            for found in re.finditer(re.escape(spelling), text):
                start, end = found.span()
                is_in_host = any(a <= start and end <= b and (a, b) != (start, end) for a, b in hosts)
                is_free = not any(start < b and a < end for a, b in taken)
                if is_free and not is_in_host and _stands_alone(text, start, end, form):
                    taken.append((start, end))
                    all_found.append(Found(start, end, value, filter_))
    return sorted(all_found)


def _spellings(value: str, form: Form) -> dict[str, str]:
    spellings = {value: ""}
    for spelling in _escaped(value) if form == "code" else ():
        spellings.setdefault(spelling, "")
    for spelling in (
        quote(value, safe=""),
        quote_plus(value),
        quote(value, safe="@"),
        quote_plus(value, "@"),
    ):
        if form != "text" or "%" in spelling:
            spellings.setdefault(spelling, "url")
    if form != "text":
        spellings.setdefault(quote(value), "path")
    return spellings


def _escaped(value: str) -> Iterator[str]:
    yield from (json.dumps(value, ensure_ascii=only)[1:-1] for only in (False, True))
    yield from (value.replace("'", other) for other in ("\\'", "''", "'\\''", "'\"'\"'"))
    yield from (re.sub(special, r"\\\g<0>", value) for special in (r'["$`\\]', r"[^\w@.,:/+-]", r"[.*[$]"))
    yield from (html.escape(value), html.escape(value, quote=False), value.replace('"', '""'))


def _stands_alone(text: str, start: int, end: int, form: Form) -> bool:
    before, value, after = text[max(0, start - 12) : start], text[start:end], text[end : end + 2]
    if _joins(value[0], before[-1:]) and not _AFTER_ESCAPE.search(before):
        return False
    if _joins(value[-1], after[:1]) or (re.search(r"%[0-9A-F]?\Z", before) and form != "text"):
        return False
    if value[0].isdigit() and re.search(r"\d[.:-]\Z", before):
        return False
    if value[-1].isdigit() and re.match(r"[.:-]\d", after):
        return False
    is_syntax = form == "code" and len(value) <= 2 and value.isdigit()
    return not (is_syntax and (_CODE_BEFORE_NUMBER.search(before) or after[:1] == ">"))


def _joins(edge: str, neighbour: str) -> bool:
    return all(sign.isalnum() and ord(sign) < _WITHOUT_SPACES for sign in (edge, neighbour or " "))
