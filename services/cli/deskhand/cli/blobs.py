"""`deskhand blobs`: where screenshots and files are kept, and moving them."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from typing import TypeVar

import click
import psycopg

from deskhand.cli.local.servers import configured_database_problem
from deskhand.cli.local.stack import ensure_stack
from deskhand.runtime.errors import SetupError, Unavailable
from deskhand.runtime.settings import Settings, load_settings
from deskhand.store import blob_moves, objects
from deskhand.store.blobs import NO_BUCKET
from deskhand.store.bucket import Bucket
from deskhand.store.database import Database, open_database

T = TypeVar("T")


@click.group()
def blobs() -> None:
    """See where screenshots and files are kept, and move them."""


@blobs.command()
def show() -> None:
    """Count what is in Postgres, and what is in the bucket."""
    for place, (number, size) in _with_database(blob_moves.count).items():
        click.echo(f"{place:<9} {_amount(number, size)}")


@blobs.command()
@click.argument("to", type=click.Choice(["s3", "postgres"]))
@click.option("--forget-missing", is_flag=True, help="Give up on objects that the bucket has lost.")
def move(to: blob_moves.Place, forget_missing: bool) -> None:
    """Move blobs to the bucket in DESKHAND_BLOB_URL, or back. Safe while tasks run, and safe to stop."""

    async def move_all(database: Database) -> int:
        number = size = left = 0
        async for blob, moved in blob_moves.move(database, to, forget_missing=forget_missing):
            if not moved:
                left += 1
                click.echo(f"The bytes of {blob.sha256} are missing or damaged.", err=True)
                continue
            number, size = number + 1, size + blob.size
            if number % 1000 == 0:
                click.echo(f"{_amount(number, size)} so far", err=True)
        click.echo(f"Moved to {to}: {_amount(number, size)}.")
        return left

    if _with_database(move_all) and not forget_missing:
        raise click.exceptions.Exit(1)


def check_blobs(settings: Settings) -> str:
    """For `deskhand doctor`."""

    async def check() -> None:
        bucket = Bucket(settings) if settings.blob_url else None
        if bucket:
            await bucket.check()
        if not has_database:
            return
        async with open_database(settings.database_url, patient=False, settings=settings) as database:
            if bucket:
                await objects.require_ours(database, bucket)
            elif (await blob_moves.count(database))["s3"][0]:
                raise SetupError(NO_BUCKET)

    has_database = settings.database_url and not configured_database_problem(settings)
    try:
        asyncio.run(check())
    except (psycopg.errors.UndefinedTable, psycopg.errors.UndefinedColumn):
        pass  # Not migrated yet, so nothing is in a bucket.
    except Unavailable as error:
        raise SetupError(f"{error}. Check it, and AWS_ENDPOINT_URL.") from None
    return f"in {settings.blob_url}, which takes and gives them" if settings.blob_url else "in Postgres"


def _with_database(use: Callable[[Database], Awaitable[T]]) -> T:
    async def run(url: str | None) -> T:
        async with open_database(url, patient=False, settings=settings) as database:
            return await use(database)

    settings = load_settings()
    with ExitStack() as stack:
        local = None if settings.database_url else stack.enter_context(ensure_stack(settings, workers=False))
        try:
            return asyncio.run(run((local.settings if local else settings).database_url))
        except (psycopg.errors.UndefinedTable, psycopg.errors.UndefinedColumn):
            raise SetupError("The database is not up to date. Run `deskhand migrate`.") from None


def _amount(number: int, size: int) -> str:
    return f"{number} blob{'' if number == 1 else 's'}, {size / 1e6:.1f} MB"
