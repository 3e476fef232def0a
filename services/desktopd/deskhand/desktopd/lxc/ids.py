"""Who a container's users are on the host. None of them has an account there."""

import os
from pathlib import Path

from deskhand.desktopd.bubblewrap import UNPRIVILEGED_ID

_COUNT = 65536
# Above what useradd and systemd hand out for containers.
_BASE = 0x7000_0000


def on_host(inside: int) -> int:
    # Root is the user of every other sandbox, so a home is the same to both back ends.
    return _BASE + inside if inside else UNPRIVILEGED_ID


def id_map() -> list[str]:
    spans = (f"0 {on_host(0)} 1", f"1 {on_host(1)} {_COUNT - 1}")
    return [f"{kind} {span}" for kind in "ug" for span in spans]


def hand_over(rootfs: Path) -> None:
    """Give a new root file system to those users. Its programs lose their set-user-id bits."""
    _shift(str(rootfs))
    for folder, folders, files in os.walk(rootfs):
        for name in (*folders, *files):
            _shift(os.path.join(folder, name))


def _shift(path: str) -> None:
    status = os.lstat(path)
    if status.st_uid != on_host(0) and status.st_uid < _COUNT:  # A hard link is met twice.
        os.lchown(path, on_host(status.st_uid), on_host(status.st_gid))
