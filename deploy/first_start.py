"""Compose's first step: makes the passwords once, and gives each container only its own.

Each folder that it writes is a volume. deskhand reads `.env` from the folder that it starts in.
"""

import json
import re
import secrets
import sys
from pathlib import Path

import click

from deskhand.cli.local.nats import DESKTOPD_USER, SERVICES_USER
from deskhand.cli.local.postgres import DATABASE, OWNER_ROLE, SERVICE_ROLE
from deskhand.cli.local.roster import user_entry
from deskhand.runtime.dotenv_file import save_to_dotenv
from deskhand.runtime.errors import SetupError
from deskhand.runtime.kept import kept, machine_id
from deskhand.runtime.settings import Settings

SHARED = ("DESKHAND_TOKEN", "DESKHAND_SECRETS_KEY", "DESKHAND_WEBHOOK_SECRET")


@click.command()
@click.option("--volumes", type=Path, required=True)
@click.option("--desktop-data", type=Path, required=True)
@click.option("--postgres", metavar="HOST:PORT", required=True)
@click.option("--nats", metavar="HOST:PORT", required=True)
def first_start(volumes: Path, desktop_data: Path, postgres: str, nats: str) -> None:
    def secret(name: str) -> str:
        return kept(volumes / "owner/generated" / name, lambda: secrets.token_hex(32))

    def database_url(role: str) -> str:
        return f"postgresql://{role}:{secret(role)}@{postgres}/{DATABASE}?sslmode=disable"

    def bus_url(user: str) -> str:
        return f"nats://{user}:{secret(user)}@{nats}"

    services = {name: secret(name) for name in SHARED} | {
        "DESKHAND_DATABASE_URL": database_url(SERVICE_ROLE),
        "DESKHAND_NATS_URL": bus_url(SERVICES_USER),
    }
    owner = services | {"DESKHAND_DATABASE_OWNER_URL": database_url(OWNER_ROLE)}
    save_to_dotenv(services, volumes / "services/.env")
    save_to_dotenv(owner, volumes / "owner/.env")
    save_to_dotenv({"DESKHAND_NATS_URL": bus_url(DESKTOPD_USER)}, volumes / "desktopd/.env")

    role = f"CREATE ROLE {SERVICE_ROLE} LOGIN PASSWORD '{secret(SERVICE_ROLE)}';"
    write_for_server(volumes / "postgres/owner-password", secret(OWNER_ROLE))
    write_for_server(volumes / "postgres/service-role.sql", role)

    users = [
        {"user": SERVICES_USER, "password": secret(SERVICES_USER)},
        user_entry(DESKTOPD_USER, secret(DESKTOPD_USER), checked_machine(desktop_data)),
    ]
    bus = {"jetstream": {"store_dir": str(volumes / "nats")}, "authorization": {"users": users}}
    write_for_server(volumes / "nats/server.conf", json.dumps(bus, indent=2))


def checked_machine(desktop_data: Path) -> str:
    """desktopd can write this file, and a `*` in it would open every machine's subjects."""
    machine = machine_id(Settings(data_dir=desktop_data))
    if not re.fullmatch(r"m-[0-9a-f]{12}", machine):
        raise SetupError(f"{desktop_data}/desktopd/machine-id holds no machine's id. Restore or delete it.")
    return machine


def write_for_server(path: Path, text: str) -> None:
    """Readable by any user, since Postgres has its own. Only that server's container mounts the volume."""
    draft = path.with_name("draft")
    draft.write_text(f"{text}\n")
    draft.chmod(0o644)
    draft.replace(path)


if __name__ == "__main__":
    try:
        first_start()
    except SetupError as error:
        sys.exit(str(error))
