"""One NATS connection that never gives up and never sends late."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import nats.errors
import structlog
from nats.aio.client import Client

from deskhand.bus.pinning import pinned
from deskhand.runtime.errors import SetupError, Unavailable

log = structlog.get_logger()


@asynccontextmanager
async def connect(url: str | None, inbox_prefix: str = "_INBOX") -> AsyncIterator[Client]:
    """Wait for the server at `url`, a comma-separated list for a cluster."""
    if not url:
        raise SetupError("No bus is set. Set DESKHAND_NATS_URL, or start one with `deskhand up`.")
    client, troubles, owner = Client(), _Troubles(), asyncio.current_task()
    leaving = closed_for_good = False

    async def on_closed() -> None:
        nonlocal closed_for_good
        if not leaving and owner is not None:
            closed_for_good = True
            owner.cancel()

    try:
        await client.connect(
            url.split(","),
            tls=pinned(url),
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


class _Troubles:
    """Logs an outage once, not four times a second."""

    def __init__(self) -> None:
        self._last = ""

    async def note(self, error: Exception) -> None:
        if repr(error) != self._last:
            self._last = repr(error)
            log.warning("bus_trouble", error=self._last, setting="DESKHAND_NATS_URL")

    async def forget(self) -> None:
        self._last = ""
        log.info("bus_reconnected")
