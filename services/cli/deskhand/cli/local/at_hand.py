"""The database alone, for commands that look after it. No service starts, and nothing is migrated."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from deskhand.cli.local.postgres import OWNER_ROLE, SERVICE_ROLE, Postgres
from deskhand.cli.local.record import Mode, Record, StackFiles
from deskhand.cli.local.stack import with_local_servers
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings


@contextmanager
def database_at_hand(settings: Settings) -> Iterator[Settings]:
    """The configured one, the running stack's, or else the data folder's own for the time being."""
    settings = with_local_servers(settings)
    if settings.database_url:
        yield settings
        return
    if settings.url:
        raise SetupError(
            "This needs the database, and DESKHAND_URL names only a gateway. "
            "Set DESKHAND_DATABASE_URL, or unset DESKHAND_URL to use this machine's own."
        )
    # As a lasting stack that is still starting: other commands wait for it, and none stops it.
    with StackFiles(settings.data_dir).claimed(
        Record(os.getpid(), settings.host, settings.port, Mode.LASTING)
    ):
        postgres = Postgres(settings.data_dir)
        try:
            postgres.start()
            urls = postgres.url(SERVICE_ROLE), postgres.url(OWNER_ROLE)
            yield replace(settings, database_url=urls[0], database_owner_url=urls[1])
        finally:
            postgres.stop()


def database_urls(settings: Settings) -> tuple[str, str]:
    """The owner's and the services'."""
    assert settings.database_url is not None
    return settings.database_owner_url or settings.database_url, settings.database_url
