"""Looks for a value wherever a stack keeps or sends anything. It shares no code with the product."""

import base64
import json
import re
from contextlib import suppress
from urllib.parse import quote, quote_plus

import psycopg
from psycopg import sql


def spellings_of(value):
    data = value.encode()
    escaped = [json.dumps(value, ensure_ascii=only_ascii)[1:-1] for only_ascii in (True, False)]
    texts = [value, quote(value), quote(value, safe=""), quote_plus(value), *escaped]
    texts += [json.dumps(each, ensure_ascii=False)[1:-1] for each in escaped]
    middles = [data[skip : skip + (len(data) - skip) // 3 * 3] for skip in range(3)]
    coded = [encode(each) for each in middles for encode in (base64.b64encode, base64.urlsafe_b64encode)]
    return {*(each.encode() for each in texts), *coded}


def holds(data, value):
    unwrapped = re.sub(rb"\\+n|[\r\n]", b"", data)
    return any(spelt in data or spelt in unwrapped for spelt in spellings_of(value))


def places_holding(stack, value):
    """Names such as "postgres:events", "file:logs/api.log" and "model:executor". Homes are left out."""
    return sorted({place for place, data in _everything(stack) if holds(data, value)})


def _everything(stack):
    yield from _dump(stack.site.record.urls.database_owner)
    folder = stack.site.settings.data_dir
    for path in folder.rglob("*"):
        name = path.relative_to(folder)
        if "home" not in name.parts and not _is_of_the_cluster(folder, name) and path.is_file():
            with suppress(FileNotFoundError):
                yield f"file:{name}", path.read_bytes()
    yield "file:up.txt", stack.site.transcript.read_bytes()
    for request in stack.model.received:
        yield f"model:{request.role}", request.raw


def _is_of_the_cluster(folder, name):
    return any((folder / parent / "PG_VERSION").exists() for parent in name.parents)


def _dump(url):
    """Each table as pg_dump copies it, and then what its bytea columns say behind their hex."""
    with psycopg.connect(url) as connection:
        tables = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
        for (table,) in tables.fetchall():
            with connection.cursor().copy(sql.SQL("COPY {} TO STDOUT").format(sql.Identifier(table))) as rows:
                dumped = b"".join(rows)
            yield f"postgres:{table}", dumped.replace(b"\\\\", b"\\")
            for digits in re.findall(rb"\\\\x((?:[0-9a-f]{2})++)", dumped):
                yield f"postgres:{table}", bytes.fromhex(digits.decode())
