"""The database and the bus of one stack: the configured ones, or private ones."""

import asyncio
from contextlib import suppress

from deskhand.cli.local.child import Child
from deskhand.cli.local.nats import DESKTOPD_USER, SERVICES_USER, Nats
from deskhand.cli.local.postgres import OWNER_ROLE, SERVICE_ROLE, Postgres
from deskhand.cli.local.reachable import bus_problem, database_problem
from deskhand.cli.local.record import Urls
from deskhand.runtime.errors import SetupError, Unavailable
from deskhand.runtime.kept import machine_id
from deskhand.runtime.settings import Settings
from deskhand.store.bucket import Bucket

_BASE_CONNECTIONS, _CONNECTIONS_PER_EXECUTOR = 150, 15


def choose_servers(settings: Settings) -> tuple[list[Child], Urls]:
    """The servers to start, with their programs fetched if need be, and where everything will be."""
    children: list[Child] = []
    if problem := configured_database_problem(settings) or configured_bus_problem(settings):
        raise SetupError(problem)
    if settings.blob_url:
        with suppress(Unavailable):  # The services ride out an outage, and log it.
            asyncio.run(Bucket(settings).check())
    database, owner = settings.database_url, settings.database_owner_url
    if database is None:
        connections = _BASE_CONNECTIONS + _CONNECTIONS_PER_EXECUTOR * settings.executors
        children.append(postgres := Postgres(settings.data_dir, connections))
        database, owner = postgres.url(SERVICE_ROLE), postgres.url(OWNER_ROLE)
    if settings.nats_url:
        return children, Urls(database, owner, settings.nats_url, settings.nats_url)
    children.append(
        nats := Nats(settings.data_dir, machine_id(settings), settings.nats_host, settings.nats_port)
    )
    return children, Urls(
        database, owner, nats.url(SERVICES_USER), nats.url(DESKTOPD_USER), settings.nats_host
    )


def configured_database_problem(settings: Settings) -> str | None:
    url, owner_url = settings.database_url, settings.database_owner_url
    if url is None:
        return owner_url and "DESKHAND_DATABASE_OWNER_URL needs DESKHAND_DATABASE_URL. Set both, or neither."
    return database_problem(url) or (owner_url and database_problem(owner_url, "DESKHAND_DATABASE_OWNER_URL"))


def configured_bus_problem(settings: Settings) -> str | None:
    if settings.nats_ca_file and not settings.nats_url:
        return "DESKHAND_NATS_CA_FILE needs DESKHAND_NATS_URL. Set both, or neither."
    return settings.nats_url and bus_problem(settings.nats_url, settings.nats_ca_file)
