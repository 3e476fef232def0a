"""`deskhand serve`: one service in this process.

Imports are late, because a machine that runs only desktopd may have neither Linux nor a database driver.
"""

import asyncio
import gc
import sys
from importlib import import_module
from typing import TYPE_CHECKING

import click
from msgspec.structs import replace

from deskhand.cli.local.output import notice
from deskhand.cli.local.roles import ROLES
from deskhand.events.values import MODEL_ROLES, Role
from deskhand.runtime.errors import Unavailable
from deskhand.runtime.process import Service, run_service
from deskhand.runtime.settings import Settings, load_settings

if TYPE_CHECKING:
    from deskhand.cli.join_token import JoinToken


@click.command()
@click.argument("role", type=click.Choice(ROLES))
def serve(role: str) -> None:
    """Run one service, against the configured database and bus or those of the local stack."""
    settings = load_settings()
    if role == "desktopd":
        _serve_desktopd(settings)
        return
    service = _load(role)
    from deskhand.cli.local.ports import require_free
    from deskhand.cli.local.stack import with_local_servers

    if role == "api":
        require_free(settings.host, settings.port)
    settings = replace(with_local_servers(settings), host=settings.host, port=settings.port)
    if role in MODEL_ROLES:
        from deskhand.llm.provider import warm_up

        warm_up(Role(role), settings)
    run_service(role, _after_migrating(service), settings)


def serve_joined(token: "JoinToken", settings: Settings) -> None:
    """desktopd, until its token is revoked or turns out to be in use elsewhere."""
    from deskhand.cli.standing import Standing

    service = _load("desktopd")

    async def in_good_standing(settings: Settings) -> None:
        standing = Standing(token)
        try:
            await standing.check()
        except Unavailable as outage:
            notice(f"{outage} Trying until it answers.")
        await standing.guard(service(settings))

    run_service("desktopd", in_good_standing, _without_secrets(settings))


def _serve_desktopd(settings: Settings) -> None:
    from deskhand.cli.membership import read_membership

    if not settings.nats_url and (membership := read_membership(settings.data_dir)):
        serve_joined(membership.token, membership.settings({}))
        return
    settings = replace(settings, nats_url=settings.nats_url or _local_bus(settings))
    run_service("desktopd", _load("desktopd"), _without_secrets(settings))


def _local_bus(settings: Settings) -> str | None:
    if sys.platform != "linux":
        return None
    from deskhand.cli.local.record import StackFiles

    record = StackFiles(settings.data_dir).running()
    return record.urls.desktopd_nats if record and record.urls else None


def _load(role: str) -> Service:
    # Imports make much that lasts and little garbage. Collecting them is a third of the time to start.
    gc.disable()
    service: Service = import_module(f"deskhand.{role}.service").serve
    gc.freeze()
    gc.enable()
    return service


def _without_secrets(settings: Settings) -> Settings:
    """desktopd works beside untrusted programs, so it keeps only its own narrow way onto the bus."""
    return replace(
        settings,
        anthropic_api_key=None,
        openai_api_key=None,
        token=None,
        secrets_key=None,
        database_url=None,
        database_owner_url=None,
        webhook_url=None,
        webhook_secret=None,
        alert_urls="",
        aws_access_key_id=None,
        aws_secret_access_key=None,
        aws_session_token=None,
    )


def _after_migrating(service: Service) -> Service:
    from deskhand.store.migrations import migrate_or_wait, until_outdated

    async def migrate_and_serve(settings: Settings) -> None:
        if not settings.database_url:
            return await service(settings)  # It says what is missing.
        await migrate_or_wait(settings.database_owner_url, settings.database_url)
        serving = asyncio.ensure_future(service(settings))
        watching = asyncio.create_task(until_outdated(settings.database_url))
        watching.add_done_callback(lambda _: serving.cancel())
        try:
            await serving
        finally:
            if watching.done():
                watching.result()
            watching.cancel()

    return migrate_and_serve
