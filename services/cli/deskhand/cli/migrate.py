"""`deskhand migrate`: the schema, brought up to this release."""

import asyncio

import click

from deskhand.cli.local.at_hand import database_at_hand, database_urls
from deskhand.runtime.settings import load_settings
from deskhand.store import migrations


@click.command()
def migrate() -> None:
    """Set up or upgrade the database, as its owner, and exit."""
    with database_at_hand(load_settings()) as settings:
        applied = asyncio.run(migrations.migrate(*database_urls(settings)))
    click.echo(f"Applied {', '.join(applied)}." if applied else "The database is up to date.")
