"""The small files of the data folder that cannot be made again."""

import os
import re
from pathlib import Path

from deskhand.runtime.settings import Settings, variable

SECRETS_KEY, TOKEN, MACHINE_ID = "secrets-key", "token", "desktopd/machine-id"
KEYS = {
    SECRETS_KEY: "secrets_key",
    TOKEN: "token",
    "webhook-secret": "webhook_secret",
}  # With their settings.
# Under Compose the data folder is desktopd's, so keys go to this one. Each start hands them out from there.
_KEYS_FOLDER = "_DESKHAND_KEYS_FOLDER"
_ENROLMENT = (MACHINE_ID, "desktopd/membership.json", "nats/port", "nats/tls.pem")
_JOINED = re.compile(r"nats/machines/[\w-]+\.password", re.ASCII)


def is_kept(path: str) -> bool:
    return path in KEYS or path in _ENROLMENT or _JOINED.fullmatch(path) is not None


def keys_of(settings: Settings) -> dict[str, bytes]:
    """A setting overrules its file."""
    given = {path: getattr(settings, name) for path, name in KEYS.items()}
    unset = _read(settings.data_dir, [path for path, value in given.items() if not value])
    return unset | {path: f"{value}\n".encode() for path, value in given.items() if value}


def keys_folder() -> Path | None:
    return Path(folder) if (folder := os.environ.get(_KEYS_FOLDER)) else None


def write_keys(folder: Path, kept: dict[str, bytes]) -> None:
    for path in KEYS.keys() & kept.keys():
        write_kept(folder, variable(KEYS[path]), kept[path])


def enrolment_of(data_dir: Path) -> dict[str, bytes]:
    joined = [path.relative_to(data_dir).as_posix() for path in data_dir.glob("nats/machines/*")]
    return _read(data_dir, [*_ENROLMENT, *filter(is_kept, joined)])


def write_kept(data_dir: Path, path: str, content: bytes) -> None:
    for folder in reversed(Path(path).parents):
        (data_dir / folder).mkdir(mode=0o700, parents=True, exist_ok=True)
    (data_dir / path).touch(mode=0o600)
    (data_dir / path).write_bytes(content)


def _read(data_dir: Path, paths: list[str]) -> dict[str, bytes]:
    return {path: (data_dir / path).read_bytes() for path in paths if (data_dir / path).exists()}
