"""The one place where secrets' values are taken out of text.

The search ignores white space, so that it finds a value that has been wrapped or indented.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from deskhand.runtime import spellings

_BLANKS = b" \t\r\n"
_RUN_OF_BLANKS = re.compile(rb"[ \t\r\n]*")
_WRAPS_FROM = 12  # With blanks in it, anything shorter may be chance: `seq 6` is not 123456.
_HEAD = 6
_TELLING_PART = 4  # Less than this of a value is not held back at the end of a line, or masked at a cut.
_BLOCK_BYTES, _MOST_BLANKS = 256 * 1024, 64 * 1024


def mask_of(name: str) -> str:
    return f"[masked:{name}]"


class _Spelling(NamedTuple):
    shown_as: bytes
    exactly: bytes | None = None


class Span(NamedTuple):
    start: int
    end: int
    shown_as: bytes


class Mask:
    """False if it has nothing to hide."""

    def __init__(self, secrets: Iterable[tuple[str, str]] = ()) -> None:
        """Takes names with their values."""
        self._spellings: dict[bytes, set[_Spelling]] = {}
        for name, value in secrets:
            self._learn(name, value)
        self._patterns = sorted(self._spellings)
        self.longest = max(map(len, self._patterns), default=0)
        if self._patterns:
            from ahocorasick_rs import BytesAhoCorasick

            self._wholes = BytesAhoCorasick(self._patterns)
            self._heads = BytesAhoCorasick(list({each[:_HEAD] for each in self._patterns}))

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def data(self, data: bytes, *, is_cut: bool = False) -> bytes:
        """With `is_cut`, the start of a value at its very end is masked as well."""
        if not self:
            return data
        flow = Flow(self)
        return flow.feed(data) + (flow.cut() if is_cut else flow.flush())

    def text(self, text: str, *, is_cut: bool = False) -> str:
        return _decoded(self.data(_encoded(text), is_cut=is_cut)) if self else text

    def so_far(self, text: str) -> str:
        """Of text that is still growing: without an end that may turn out to be a value's start."""
        return _decoded(Flow(self).feed(_encoded(text))) if self else text

    def spans(self, data: bytes) -> list[Span]:
        """By their start, the longest first. They may overlap."""
        found = self._wholes.find_matches_as_indexes(data.translate(None, _BLANKS), overlapping=True)
        places = _places(data, {place for _, start, end in found for place in (start, end - 1)})
        spans = [
            Span(places[start], places[end - 1] + 1, spelling.shown_as)
            for pattern, start, end in found
            for spelling in self._spellings[self._patterns[pattern]]
            if spelling.exactly in (None, data[places[start] : places[end - 1] + 1])
        ]
        return sorted(spans, key=lambda span: (span.start, -span.end, span.shown_as))

    def unfinished(self, data: bytes) -> tuple[int, int]:
        """Where the end of `data` begins to spell a value, and how much of one it has."""
        near = data[-(2 * self.longest + _MOST_BLANKS) :]
        tail = near.translate(None, _BLANKS)[-self.longest :]
        heads = {start for _, start, _ in self._heads.find_matches_as_indexes(tail, overlapping=True)}
        for start in sorted(heads.union(range(max(len(tail) - _HEAD, 0), len(tail)))):
            part = tail[start:]
            longer = bisect_left(self._patterns, part + b"\0")
            if longer < len(self._patterns) and self._patterns[longer].startswith(part):
                from_end = _places(near[::-1], [len(part) - 1])[len(part) - 1]
                return len(data) - 1 - from_end, len(part)
        return len(data), 0

    def _learn(self, name: str, value: str) -> None:
        shown_as = mask_of(name).encode()
        for spelt in spellings.written(value):
            self._add(spelt, _Spelling(shown_as, spelt.strip(_BLANKS) if len(spelt) < _WRAPS_FROM else None))
        for spelt in spellings.in_base64(value):
            self._add(spelt, _Spelling(shown_as))
        # These stand for themselves, so that a value such as "secret" cannot spoil them.
        for own in (shown_as, b"{{secret:%b}}" % name.encode(), b"{{totp:%b}}" % name.encode()):
            self._add(own, _Spelling(own, own))

    def _add(self, spelt: bytes, spelling: _Spelling) -> None:
        if pattern := spelt.translate(None, _BLANKS):
            self._spellings.setdefault(pattern, set()).add(spelling)


class Flow:
    """Masks what comes in chunks, wherever they are split. Its `mask` may be replaced between them."""

    def __init__(self, mask: Mask) -> None:
        self.mask = mask
        self._tail = b""  # What may yet become a value.
        self._given = 0  # How much of that has been given out.
        self._doubtful = 0  # Bytes still to drop after a gap.

    def feed(self, chunk: bytes) -> bytes:
        if not self.mask:
            return self.flush() + chunk
        blocks = (chunk[start : start + _BLOCK_BYTES] for start in range(0, len(chunk), _BLOCK_BYTES))
        given = b"".join(map(self._feed, blocks))
        dropped = min(self._doubtful, len(given))
        self._doubtful -= dropped
        return given[dropped:]

    def skip(self) -> bytes:
        """There is a gap here. What comes just after it may be a value's end, so that is dropped."""
        given = self.cut()
        self._tail, self._given, self._doubtful = b"", 0, self.mask.longest
        return given

    def flush(self) -> bytes:
        """What was held back. Should the rest of a value follow after all, that is still masked."""
        dropped, self._doubtful = self._doubtful, 0
        return b"".join(self._give(self._tail, len(self._tail)))[dropped:]

    def cut(self) -> bytes:
        """In place of `flush`, when what would have followed is lost."""
        if (
            self.mask
            and self._given < len(self._tail)
            and self.mask.unfinished(self._tail)[1] >= _TELLING_PART
        ):
            self._given = len(self._tail)
            return "…".encode()
        return self.flush()

    def _feed(self, block: bytes) -> bytes:
        data = self._tail + block
        start, length = self.mask.unfinished(data)
        is_held = length >= _TELLING_PART or data[-1] not in _BLANKS
        given = b"".join(self._give(data, start if is_held else len(data)))
        self._tail, self._given = data[start:], self._given - start
        return given

    def _give(self, data: bytes, until: int) -> Iterator[bytes]:
        last = None
        for start, end, shown_as in self.mask.spans(data) if self.mask and data else ():
            if start < until and end > self._given:
                if start >= self._given:
                    yield data[self._given : start] + shown_as
                elif shown_as == data[start:end]:
                    yield data[self._given : end]
                elif shown_as != last:
                    yield shown_as
                self._given, last = end, shown_as
        yield data[self._given : until]
        self._given = max(self._given, until)


NO_MASK = Mask()


@lru_cache(maxsize=64)
def mask_for(secrets: tuple[tuple[str, str], ...]) -> Mask:
    return Mask(secrets)


def _places(data: bytes, wanted: Iterable[int]) -> dict[int, int]:
    """Where in `data` those bytes lie that have the `wanted` places once the blanks are gone."""
    places, at, passed = {}, 0, 0
    for place in sorted(wanted):
        while passed <= place:
            blanks = _RUN_OF_BLANKS.match(data, at)
            start = blanks.end() if blanks else at
            at = start + place + 1 - passed
            passed += len(data[start:at].translate(None, _BLANKS))
        places[place] = at - 1
    return places


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _decoded(data: bytes) -> str:
    return data.decode(errors="surrogatepass")
