"""Real Postgres and NATS for tests: in containers where a Docker engine answers, else the product's own."""

import os
import secrets
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

from deskhand.cli.local.nats import SERVICES_USER, Nats
from deskhand.cli.local.postgres import OWNER_ROLE, SERVICE_ROLE, Postgres


@dataclass(frozen=True)
class Database:
    url: str  # The services' role, which may do only what migrations grant it.
    owner_url: str


@cache
def use_containers() -> bool:
    if os.environ.get("DESKHAND_TEST_CONTAINERS") == "0" or not shutil.which("docker"):
        return False
    return subprocess.run(["docker", "info"], capture_output=True, timeout=30).returncode == 0


@contextmanager
def running(server):
    try:
        server.start()
        yield server
    finally:
        server.stop()


@contextmanager
def nats_server(folder: Path) -> Iterator[str]:
    if use_containers():
        from testcontainers.community.nats import NatsContainer

        with NatsContainer("nats:2.10").with_command("--jetstream") as container:
            yield container.nats_uri()
    else:
        with running(Nats(folder, machine="m-test")) as nats:
            yield nats.url(SERVICES_USER)


@contextmanager
def postgres_server(folder: Path) -> Iterator[Database]:
    if use_containers():
        with _postgres_container() as database:
            yield database
    else:
        with running(Postgres(folder)) as postgres:
            yield Database(postgres.url(SERVICE_ROLE), postgres.url(OWNER_ROLE))


@contextmanager
def _postgres_container() -> Iterator[Database]:
    from testcontainers.community.postgres import PostgresContainer

    password = secrets.token_hex(12)
    container = PostgresContainer("postgres:17", username=OWNER_ROLE, password=password, driver=None)
    with container.with_command("postgres -N 200"):
        owner_url = container.get_connection_url()
        _execute(owner_url, f"CREATE ROLE {SERVICE_ROLE} LOGIN PASSWORD '{password}'")
        yield Database(owner_url.replace(OWNER_ROLE, SERVICE_ROLE), owner_url)


@contextmanager
def fresh_database(server: Database) -> Iterator[Database]:
    name = f"test_{secrets.token_hex(6)}"
    _execute(server.owner_url, f"CREATE DATABASE {name}")
    try:
        yield Database(_renamed(server.url, name), _renamed(server.owner_url, name))
    finally:
        _execute(server.owner_url, f"DROP DATABASE {name} WITH (FORCE)")


def _renamed(url: str, database: str) -> str:
    return urlsplit(url)._replace(path=f"/{database}").geturl()


def _execute(url: str, statement: str) -> None:
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(statement)
