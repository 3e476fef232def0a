"""Spots credentials written out in a server's connection, where the log would keep them for ever."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qsl

from deskhand.events.team.servers import Connection

_SECRET = re.compile(r"\{\{\s*secret:[^{}]+\}\}")
_NAME = re.compile(
    r"(token|secret|passw(or)?d|passphrase|key|authorization|cookie|credentials?|(\b|_)(auth|pat|pass|pwd))$",
    re.I,
)
_OTHER_KEY = re.compile(r"(project|space|sort|primary|partition|public)[_-]?key$", re.I)
_HARMLESS = re.compile(r"|true|false|none|(~|\.{0,2})/[\w./ -]*[./][\w -]+", re.I)
_TELLING = re.compile(r"\b(bearer\s+\w{6}|(sk-|gh[pousr]_|github_pat_|glpat-|xox[abp]-)[\w-]{16})", re.I)
_PASSWORD_IN_URL = re.compile(r"://[^/@:\s]*:[^/@\s]+@")


def plain_credential_in(connection: Connection) -> str | None:
    """The field that seems to hold one."""
    return next((field for field, name, value in _values(connection) if _is_plain(name, value)), None)


def _values(connection: Connection) -> Iterator[tuple[str, str, str]]:
    yield from ((f"env.{name}", name, value) for name, value in connection.env.items())
    yield from ((f"headers.{name}", name, value) for name, value in connection.headers.items())
    for index, (before, arg) in enumerate(zip(("", *connection.args), connection.args, strict=False)):
        is_value = re.fullmatch(r"--?(?!no-)\w[\w-]*", before) and not arg.startswith("-")
        yield f"args[{index}]", before if is_value else "", arg
        if named := re.fullmatch(r"([\w-]+)(?:=|: )(.*)", arg):
            yield f"args[{index}]", named[1], named[2]
    url = connection.url or ""
    yield from (("url", name, value) for name, value in [("", url), *parse_qsl(url.partition("?")[2])])
    yield "command", "", connection.command or ""


def _is_plain(name: str, value: str) -> bool:
    rest = _SECRET.sub("", value)
    if _TELLING.search(rest) or _PASSWORD_IN_URL.search(rest):
        return True
    is_for_one = bool(_NAME.search(name)) and not _OTHER_KEY.search(name)
    return is_for_one and rest == value and not _HARMLESS.fullmatch(value)
