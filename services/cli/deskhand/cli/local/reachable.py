"""Whether a database or a bus can be used. The services would wait for one for ever; a person should not."""

import asyncio
import re
import ssl
from contextlib import suppress
from pathlib import Path

import nats.errors
import psycopg
from nats.aio.client import Client

from deskhand.bus.trust import distrust, tls_for

_TIMEOUT_S = 5


def database_problem(url: str, setting: str = "DESKHAND_DATABASE_URL") -> str | None:
    try:
        psycopg.connect(url, connect_timeout=_TIMEOUT_S).close()
    except (psycopg.ProgrammingError, UnicodeError):  # The message would quote the URL, password and all.
        return f"{setting} is not valid. Write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE."
    except psycopg.Error as error:
        cause = _without_passwords(str(error), url).splitlines()[0]
        fix = f"Start it, correct {setting}, or unset that for a local one."
        return f"Cannot reach the database: {cause}. {fix}"
    return None


def bus_problem(url: str, ca_file: Path | None = None) -> str | None:
    cause = asyncio.run(_bus_fault(url, tls_for(url, ca_file)))
    if cause is None:
        return None
    if isinstance(cause, Exception):
        return distrust(cause)
    return (
        f"Cannot use the bus: {_without_passwords(cause, url)}. Start it (`nats-server --jetstream`), "
        "correct DESKHAND_NATS_URL, or unset that for a local one."
    )


async def _bus_fault(url: str, tls: ssl.SSLContext | None) -> str | Exception | None:
    client, faults = Client(), []

    async def note(error: Exception) -> None:
        faults.append(error)

    try:
        async with asyncio.timeout(2 * _TIMEOUT_S):
            await client.connect(
                url.split(","), tls=tls, max_reconnect_attempts=1, reconnect_time_wait=0, error_cb=note
            )
            await client.jetstream().account_info()
    except (nats.errors.Error, OSError, ValueError) as error:
        if not client.is_connected and (untrusted := next(filter(distrust, faults), None)):
            return untrusted
        return (
            "JetStream does not answer" if client.is_connected else _describe(faults[0] if faults else error)
        )
    finally:
        if client.is_connected:
            with suppress(nats.errors.Error, OSError):
                await client.close()
    return None


def _describe(fault: Exception) -> str:
    if isinstance(fault, ConnectionResetError) or "Authorization" in str(fault):  # The reset can come first.
        return "it refuses this user and password"
    return str(fault) or "it does not answer"


def _without_passwords(text: str, url: str) -> str:
    # An unescaped @ or / makes a parser take part of the password for the host, and then quote it.
    for password in re.findall(r"://[^:@]*:([^,]*)@", url):
        for part in re.findall(r"[^@/:?#]{3,}", password):
            text = re.sub(rf"(?<!\w){re.escape(part)}(?!\w)", "***", text)
    return text
