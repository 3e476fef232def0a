"""Bytebot's DATABASE_URL, which is written for Prisma, as what libpq needs."""

import re
from urllib.parse import parse_qsl, unquote

import psycopg
from msgspec import Struct
from psycopg import pq
from psycopg.conninfo import conninfo_to_dict

from deskhand.runtime.errors import SetupError

# The password runs to the last @, so that no part of one that was not escaped is taken for a host.
_URL = re.compile(
    r"postgres(?:ql)?://(?:(?P<user>[^:/?]*)(?::(?P<password>.*))?@)?(?P<place>[^@?]*)(?:\?(?P<query>[^@]*))?"
)
_NOT_A_URL = (
    "That is not a URL like postgresql://user:password@host:5432/bytebotdb. Give Bytebot's DATABASE_URL."
)


class Address(Struct, frozen=True):
    options: dict[str, str]
    schema: str

    def without_password(self, text: str) -> str:
        password = self.options.get("password")
        return re.sub(rf"(?<!\w){re.escape(password)}(?!\w)", "…", text) if password else text

    def __repr__(self) -> str:
        return "Address(…)"


def address_of(url: str) -> Address:
    """Also takes the whole line of a `.env` file. No error repeats any of it."""
    parts = _URL.fullmatch(url.strip().removeprefix("DATABASE_URL=").strip("\"'"))
    if parts is None:
        raise SetupError(_NOT_A_URL)
    try:
        place = conninfo_to_dict(f"postgresql://{parts['place']}")
    except psycopg.ProgrammingError:
        raise SetupError(_NOT_A_URL) from None
    if not re.fullmatch(r"[0-9,]*", str(place.get("port", ""))):  # A password, with no host after it.
        raise SetupError(_NOT_A_URL)
    query, known = dict(parse_qsl(parts["query"] or "")), pq.Conninfo.get_defaults()
    options = {name: str(value) for name, value in place.items()}
    options |= {name: unquote(parts[name]) for name in ("user", "password") if parts[name]}
    options |= {name: query[name] for each in known if (name := each.keyword.decode()) in query}
    return Address(options, query.get("schema", "public"))
