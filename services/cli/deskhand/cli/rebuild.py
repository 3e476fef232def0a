"""`deskhand rebuild`: all projections, again, from the log."""

import asyncio
from contextlib import ExitStack

import click

from deskhand.cli.local.stack import ensure_stack
from deskhand.events import NewerEvent
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings, load_settings
from deskhand.store import rebuild as projections
from deskhand.store.database import open_database
from deskhand.store.migrations import migrate


@click.command()
def rebuild() -> None:
    """Rebuild all projections from the log. Running tasks wait while it does."""
    settings = load_settings()
    with ExitStack() as stack:
        if not settings.database_url:
            settings = stack.enter_context(ensure_stack(settings, workers=False)).settings
        count = asyncio.run(_rebuild(settings))
    click.echo(f"Rebuilt {count} task{'' if count == 1 else 's'} from the log.")


async def _rebuild(settings: Settings) -> int:
    if not settings.database_url:
        raise SetupError("Run this on the server, or set DESKHAND_DATABASE_URL to its database.")
    await migrate(settings.database_owner_url or settings.database_url, settings.database_url)
    async with open_database(settings.database_url, patient=False) as database:
        try:
            return await projections.rebuild(database)
        except NewerEvent as error:
            raise SetupError(f"Nothing was changed. {error}") from None
