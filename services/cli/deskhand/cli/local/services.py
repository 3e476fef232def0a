"""Each service as a child process, with no more in its environment than it needs."""

import os
import signal
from collections.abc import Mapping
from pathlib import Path

from msgspec import structs

from deskhand.cli.local.child import Child, Command
from deskhand.cli.local.record import Urls
from deskhand.cli.local.roles import DESKHAND as DESKHAND
from deskhand.cli.local.roles import ROLES as ROLES
from deskhand.llm.keys import key_variables
from deskhand.runtime.dotenv_file import SHARED_MARK
from deskhand.runtime.settings import Settings, load_settings, variable

_PINNED = ("data_dir", "host", "port")  # A later edit of `.env` must not move a restarted service.
_NOT_FOR_DESKTOPD = (
    "ANTHROPIC_",
    "OPENAI_",
    "DESKHAND_TOKEN",
    "DESKHAND_SECRETS_",
    "DESKHAND_DATABASE_",
    "DESKHAND_WEBHOOK_",
    "DESKHAND_ALERT_",
    "DESKHAND_BLOB_",
    "AWS_",
    "PG",
)


def environment_for(settings: Settings) -> dict[str, str]:
    """What `.env` says is left out: a child reads it for itself, and so sees a key that is added later."""
    ambient = load_settings()
    return dict(os.environ) | {
        variable(name): str(value)
        for name, value in structs.asdict(settings).items()
        if value is not None and (name in _PINNED or value != getattr(ambient, name))
    }


def service_environment(role: str, base: Mapping[str, str], urls: Urls) -> dict[str, str]:
    if role == "desktopd":
        harmless = {name: value for name, value in base.items() if not name.startswith(_NOT_FOR_DESKTOPD)}
        for name in key_variables(load_settings()):
            harmless.pop(name, None)
        return harmless | {variable("nats_url"): urls.desktopd_nats}
    unprivileged = {name: value for name, value in base.items() if name != variable("database_owner_url")}
    servers = {variable("database_url"): urls.database, variable("nats_url"): urls.nats}
    return unprivileged | servers | {SHARED_MARK: "1"}


def own_metrics_port(settings: Settings, role: str, number: int) -> dict[str, str]:
    """The services count up from the one that is set, and further executors come last."""
    if settings.metrics_port is None:
        return {}
    offset = ROLES.index(role) if number == 1 else len(ROLES) + number - 2
    return {variable("metrics_port"): str(settings.metrics_port + offset)}


class Service(Child):
    stop_signal = signal.SIGINT  # With the whole stack going, there is nobody to hand work to.

    def __init__(self, role: str, number: int, logs: Path, env: Mapping[str, str]) -> None:
        super().__init__(role if number == 1 else f"{role}-{number}", logs)
        self.role = role
        self._env = env

    def start(self) -> None:
        self.spawn(Command([*DESKHAND, "serve", self.role], self._env))
