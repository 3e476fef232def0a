"""Writing that survives a power cut, and removal that a task cannot mislead. All of it blocks."""

import os
import subprocess
from pathlib import Path

import structlog

log = structlog.get_logger()


def write_durably(path: Path, data: bytes) -> None:
    draft = path.with_suffix(".draft")
    with draft.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    fd = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(fd)
    finally:
        os.close(fd)


def remove_tree(folder: Path) -> None:
    """Only once its sandbox is dead. Neither program follows a link below `folder`, or minds any depth."""
    for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf", "--one-file-system"]):
        subprocess.run([*command, "--", folder], stderr=subprocess.DEVNULL, start_new_session=True)
    if folder.exists():
        log.warning("home_not_removed", folder=str(folder))
