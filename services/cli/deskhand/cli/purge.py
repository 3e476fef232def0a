"""`deskhand purge`: what has been deleted, erased from the log."""

import asyncio
import sys
from collections import Counter

import click
import psycopg

from deskhand.cli.local.at_hand import database_at_hand, database_urls
from deskhand.events import NewerEvent
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings, load_settings
from deskhand.store import purging
from deskhand.store.database import connect_once, open_database
from deskhand.store.migrations import missing_from

Streams = list[tuple[str, str]]


@click.command()
@click.option("--dry-run", is_flag=True, help="List what would be erased, and erase nothing.")
@click.option("--yes", is_flag=True, help="Do not ask.")
def purge(dry_run: bool, yes: bool) -> None:
    """Erase deleted tasks, bots, routines, schedules and the like for good. Services can go on running."""
    with database_at_hand(load_settings()) as settings:
        found = asyncio.run(_find(settings))
        if not found:
            click.echo("Nothing that has been deleted is left to erase.")
        elif dry_run:
            click.echo("".join(f"{kind} {stream_id}\n" for kind, stream_id in found), nl=False)
            click.echo(f"Would erase {_counted(found)}.")
        else:
            if not yes and not sys.stdin.isatty():
                raise SetupError(f"This would erase {_counted(found)} for good. Give --yes to do so.")
            if not yes:
                click.confirm(f"Erase {_counted(found)} for good?", abort=True)
            erased = asyncio.run(_erase(settings, found))
            click.echo(f"Erased {_counted(erased)}. Backups that were made before still hold what they held.")


async def _find(settings: Settings) -> Streams:
    _, url = database_urls(settings)
    async with connect_once(url, "DESKHAND_DATABASE_URL") as connection:
        if await missing_from(connection):
            raise SetupError("The database is not set up for this release. Run `deskhand migrate` first.")
    async with open_database(url, patient=False) as database:
        return await purging.purgeable(database)


async def _erase(settings: Settings, streams: Streams) -> Streams:
    owner_url, _ = database_urls(settings)
    erased = []
    async with open_database(owner_url, patient=False) as database:
        for kind, stream_id in streams:
            try:
                if await purging.purge(database, kind, stream_id):
                    erased.append((kind, stream_id))
            except NewerEvent as error:
                click.echo(f"The {kind} {stream_id} is left. {error}", err=True)
            except psycopg.errors.InsufficientPrivilege:
                raise SetupError(
                    "Only the role that owns the database may erase events. Set DESKHAND_DATABASE_OWNER_URL."
                ) from None
    return erased


def _counted(streams: Streams) -> str:
    counts = Counter(kind for kind, _ in streams)
    return (
        ", ".join(f"{n} deleted {kind}{_ending(kind) * (n != 1)}" for kind, n in counts.items()) or "nothing"
    )


def _ending(kind: str) -> str:
    return "es" if kind.endswith("ch") else "s"
