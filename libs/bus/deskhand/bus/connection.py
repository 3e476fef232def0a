"""One NATS connection that never gives up and never sends late."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import nats.errors
import structlog
from nats.aio.client import Client

from deskhand.bus.pinning import pinned
from deskhand.bus.trust import distrust, tls_for
from deskhand.runtime.errors import SetupError, Unavailable

_TROUBLES_KEPT = 16  # Each server of a cluster may have its own.

log = structlog.get_logger()


@asynccontextmanager
async def connect(
    url: str | None, inbox_prefix: str = "_INBOX", ca_file: Path | None = None
) -> AsyncIterator[Client]:
    """Wait for the server at `url`, a comma-separated list for a cluster."""
    if not url:
        raise SetupError("No bus is set. Set DESKHAND_NATS_URL, or start one with `deskhand up`.")
    # Twice round the servers, so that one bad node stops nobody. A joined machine waits for its own.
    troubles = _Troubles(None if pinned(url) else 2 * len(url.split(",")))
    client, owner = _Client(), asyncio.current_task()
    leaving = closed_for_good = False

    async def on_closed() -> None:
        nonlocal closed_for_good
        if not leaving and owner is not None:
            closed_for_good = True
            owner.cancel()

    try:
        await client.connect(
            url.split(","),
            tls=tls_for(url, ca_file),
            inbox_prefix=inbox_prefix,
            max_reconnect_attempts=-1,
            reconnect_time_wait=0.25,  # type: ignore[arg-type]
            ping_interval=2,
            max_outstanding_pings=3,
            pending_size=0,  # A command buffered while disconnected would be a late click.
            error_cb=troubles.note,
            reconnected_cb=troubles.forget,
            closed_cb=on_closed,
        )
    except (nats.errors.Error, ValueError) as error:
        raise SetupError(f"Cannot use the bus: {error}. Check DESKHAND_NATS_URL.") from None
    troubles.impostors_allowed = None
    try:
        yield client
    except asyncio.CancelledError:
        if closed_for_good:
            raise SetupError(f"The bus closed the connection: {client.last_error}.") from None
        raise
    finally:
        leaving = True
        with suppress(nats.errors.Error, OSError, RuntimeError):
            await client.close()


async def require_connected(client: Client) -> None:
    if not client.is_connected:
        raise Unavailable("NATS is out of reach.")


class _Client(Client):
    async def _attempt_reconnect(self) -> None:
        # The library would first wait 30 s for a server that has vanished to end its TLS politely.
        if writer := getattr(self._transport, "_io_writer", None):
            writer.transport.abort()
        await super()._attempt_reconnect()


class _Troubles:
    """Logs an outage once, not four times a second."""

    def __init__(self, impostors_allowed: int | None) -> None:
        self.impostors_allowed = impostors_allowed
        self._impostors = 0
        self._logged: set[str] = set()

    async def note(self, error: Exception) -> None:
        if why := distrust(error):
            self._impostors += 1
            if self._impostors == self.impostors_allowed:
                raise SetupError(why)
        if (said := why or repr(error)) not in self._logged:
            if len(self._logged) >= _TROUBLES_KEPT:
                self._logged.clear()
            self._logged.add(said)
            log.warning("bus_trouble", error=said, setting="DESKHAND_NATS_URL")

    async def forget(self) -> None:
        self._logged.clear()
        log.info("bus_reconnected")
