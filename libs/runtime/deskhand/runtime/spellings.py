"""The ways in which a secret's value turns up in text."""

import base64
import html
import json
import re
from collections.abc import Iterator
from itertools import product
from urllib.parse import quote

from deskhand.runtime.one_time import seed_in

# Shorter ones turn up in ordinary text, and masking them there would wreck it.
LEAST_CHARACTERS = 6
_LEAST_IN_A_LINE = 16
# What Python, JavaScript's two functions and a browser's form leave as it is.
_SAFE_IN_URLS = ("", "/", "!*'()", "!*'();/?:@&=+$,#", "*")
_URL_SAFE = bytes.maketrans(b"+/", b"-_")


def written(value: str) -> set[bytes]:
    """As it is, and escaped for URLs, JSON, HTML and a shell's listing."""
    spelt = {value, *_in_urls(value), *_in_json(value), *_in_html(value), repr(value)[1:-1]}
    spelt |= {re.sub(r'(["$`\\])', r"\\\1", value), value.replace("'", r"'\''"), *_parts(value)}
    return {each.encode() for each in spelt}


def in_base64(value: str) -> set[bytes]:
    """By itself, and at each of the three places that it can have within something longer."""
    data = value.encode()
    spelt = {base64.b64encode(data), base64.b64encode(data).rstrip(b"="), base64.b64encode(data + b"\n")}
    for before, mixed in enumerate((0, 2, 3)):  # A character at either end also holds a neighbour's bits.
        spelt.add(base64.b64encode(bytes(before) + data)[mixed : (before + len(data)) * 4 // 3])
    spelt |= {each.replace(b"+", b"%2B").replace(b"/", b"%2F") for each in spelt} | {
        each.translate(_URL_SAFE) for each in spelt
    }
    return spelt


def _in_urls(value: str) -> Iterator[str]:
    for safe in _SAFE_IN_URLS:
        quoted = quote(value, safe)
        for each in (quoted, quoted.replace("%20", "+"), quoted.replace("%20", "+").replace("~", "%7E")):
            yield each
            yield re.sub("%..", lambda escape: escape[0].lower(), each)


def _in_json(value: str) -> Iterator[str]:
    for only_ascii in (True, False):
        escaped = json.dumps(value, ensure_ascii=only_ascii)[1:-1]
        for_pages = re.sub("[<>&]", lambda character: f"\\u{ord(character[0]):04x}", escaped)
        for each in (escaped, for_pages, escaped.replace("/", r"\/")):
            yield each
            yield re.sub(r"(?<=\\u)[0-9a-f]{4}", lambda digits: digits[0].upper(), each)
        yield json.dumps(escaped)[1:-1]  # JSON within JSON.


def _in_html(value: str) -> Iterator[str]:
    """Browsers, template engines and PHP each have their own way with quotes."""
    escaped = html.escape(value, quote=False)
    for double, single in product(('"', "&quot;", "&#34;"), ("'", "&#x27;", "&#39;", "&#039;", "&apos;")):
        yield escaped.replace('"', double).replace("'", single)


def _parts(value: str) -> Iterator[str]:
    """Each line of a key, which a listing may number or cut off, and the seed of one-time codes."""
    for line in map(str.strip, value.splitlines()):
        if len(line) >= _LEAST_IN_A_LINE and not line.startswith("-----"):
            yield line
    if (seed := seed_in(value)) and len(seed) >= _LEAST_IN_A_LINE:
        yield from (seed, seed.lower())
