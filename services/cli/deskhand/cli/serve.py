"""`deskhand serve`: one service in this process."""

import gc
from importlib import import_module

import click
from msgspec.structs import replace

from deskhand.cli.local.ports import require_free
from deskhand.cli.local.record import StackFiles
from deskhand.cli.local.services import ROLES
from deskhand.cli.local.stack import with_local_servers
from deskhand.runtime.process import Service, run_service
from deskhand.runtime.settings import Settings, load_settings


@click.command()
@click.argument("role", type=click.Choice(ROLES))
def serve(role: str) -> None:
    """Run one service, against the configured database and bus or those of the local stack."""
    settings = load_settings()
    service = _load(role)
    if role == "desktopd":
        run_service(role, service, _for_desktopd(settings))
        return
    if role == "api":
        require_free(settings.host, settings.port)
    settings = replace(with_local_servers(settings), host=settings.host, port=settings.port)
    run_service(role, _after_migrating(service), settings)


def _load(role: str) -> Service:
    # Imports make much that lasts and little garbage. Collecting them is a third of the time to start.
    gc.disable()
    service: Service = import_module(f"deskhand.{role}.service").serve
    gc.freeze()
    gc.enable()
    return service


def _for_desktopd(settings: Settings) -> Settings:
    """It works beside untrusted programs, so it keeps no secret but its own narrow way onto the bus."""
    if not settings.nats_url and (record := StackFiles(settings.data_dir).running()) and record.urls:
        settings = replace(settings, nats_url=record.urls.desktopd_nats)
    return replace(settings, anthropic_api_key=None, token=None, database_url=None, database_owner_url=None)


def _after_migrating(service: Service) -> Service:
    from deskhand.store.migrations import migrate  # Here, because desktopd must not load the driver.

    async def migrate_and_serve(settings: Settings) -> None:
        if settings.database_url:
            await migrate(settings.database_owner_url or settings.database_url, settings.database_url)
        await service(settings)

    return migrate_and_serve
