"""What a machine needs before it can run a container, and what to do when it lacks it."""

import os
import shutil
from pathlib import Path

from deskhand.desktopd.lxc.ids import on_host
from deskhand.runtime.settings import Settings

PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_PROGRAMS = {"lxc-start": "lxc", "mkfs.ext4": "e2fsprogs"}


def rootfs(settings: Settings) -> Path:
    assert settings.lxc_rootfs
    return settings.lxc_rootfs.expanduser().absolute()


def container_problem(settings: Settings) -> str | None:
    """Why the root file system that the settings name cannot be used, with the fix."""
    if os.geteuid() != 0:
        return "Containers need desktopd to run as root. Run it so, or unset DESKHAND_LXC_ROOTFS."
    for program, package in _PROGRAMS.items():
        if not shutil.which(program, path=PATH):
            return f"{program} is not installed. Run `sudo apt-get install {package}`."
    server = rootfs(settings) / "usr/bin/Xtigervnc"
    if not (server.exists() and server.stat().st_uid == on_host(0)):
        return (
            f"DESKHAND_LXC_ROOTFS names {rootfs(settings)}, which is no root file system of deskhand's. "
            "Build one with `sudo scripts/lxc-rootfs FOLDER`."
        )
    if not Path("/dev/loop-control").exists():
        return "A container's disk needs loop devices. Run `sudo modprobe loop`."
    return None
