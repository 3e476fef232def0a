"""Making the stream, with as many copies as the servers can keep."""

from contextlib import suppress

import structlog
from nats.js import JetStreamContext
from nats.js.api import StreamConfig
from nats.js.errors import APIError, NotFoundError

_USUAL = 3
_TOO_FEW_SERVERS = (10005, 10023, 10074)  # No peers, no resources, no cluster.

log = structlog.get_logger()


async def ensure_stream(jetstream: JetStreamContext, config: StreamConfig, replicas: int | None) -> None:
    """Without `replicas`, three on a cluster that has room for them, and never fewer than there are."""
    assert config.name
    info = None
    with suppress(NotFoundError):
        info = await jetstream.stream_info(config.name)
    present = (info.config.num_replicas or 1) if info else 0
    is_alone = info is not None and not (info.cluster and info.cluster.name)
    wanted = replicas or (1 if is_alone else max(present, _USUAL))
    if wanted == present:
        return
    try:
        if info is None:
            await jetstream.add_stream(config.evolve(num_replicas=wanted))
        elif not is_alone:
            await jetstream.update_stream(info.config.evolve(num_replicas=wanted))
        if not is_alone:
            log.info("stream_ready", replicas=wanted)
            return
    except APIError as error:
        if info is None and error.err_code not in _TOO_FEW_SERVERS:
            raise
    if replicas:
        log.warning("too_few_bus_servers", wanted=replicas, setting="DESKHAND_NATS_REPLICAS")
    if info is None:
        await jetstream.add_stream(config)
