"""Whether a setting that this gateway writes to `.env` would reach the models' callers."""

import os
import socket
from collections.abc import Iterable

from deskhand.events.values import MODEL_ROLES
from deskhand.runtime.dotenv_file import ON_A_VOLUME, SHARED_MARK
from deskhand.runtime.settings import DOTENV
from deskhand.store.database import Database
from deskhand.store.heartbeats import live_services


async def why_not_saved(database: Database, variables: Iterable[str]) -> str | None:
    hosts = {service.host for service in await live_services(database) if service.role in MODEL_ROLES}
    mark = os.environ.get(SHARED_MARK)
    if not mark or (mark != ON_A_VOLUME and hosts - {socket.gethostname()}):
        return (
            "The services that call the model were started apart from this gateway, and do not read its "
            ".env. Set the key or the server where they run."
        )
    if outranking := [name for name in variables if os.environ.get(name, "").strip()]:
        return (
            f"deskhand was started with {' and '.join(outranking)} in its environment, which outranks .env. "
            "Change it there, or start deskhand without it."
        )
    folder = DOTENV.resolve().parent
    if not os.access(folder, os.W_OK):
        return f"deskhand may not write to {folder}. Start it in a folder of your own."
    return None
