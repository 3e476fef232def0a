"""Starts the guest in a container, on an overlay that takes every change to the root file system."""

import io
import os
import shlex
import subprocess
import tarfile
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from deskhand.desktopd import browser, bubblewrap, furnishing
from deskhand.desktopd.cgroups import Group
from deskhand.desktopd.children import Child, in_memory
from deskhand.desktopd.lxc import ids
from deskhand.desktopd.lxc.requirements import PATH, rootfs
from deskhand.events.values import Ability
from deskhand.runtime.settings import Settings

_LAUNCH = Path(__file__).with_name("launch.sh")
_SECCOMP = Path("/usr/share/lxc/config/common.seccomp")
_BROWSERS = (Path("/usr/lib/chromium/chromium"), Path("/opt/google/chrome/chrome"))
_NO_BROWSER = "This container has no browser. Install one in its root file system: see docs/sandboxes.md."
# What packages need to install. Without sys_ptrace, root cannot take the guest's sockets either.
_CAPABILITIES = "chown dac_override fowner fsetid kill setgid setuid setfcap setpcap net_bind_service"
_CONFIG = (
    "lxc.uts.name = computer",
    "lxc.rootfs.path = dir:/run/container/root",
    "lxc.net.0.type = empty",
    "lxc.net.0.flags = up",
    "lxc.console.path = none",
    "lxc.autodev = 1",
    "lxc.pty.max = 1024",
    "lxc.mount.auto = proc:rw",
    f"lxc.mount.entry = /run/container/home {furnishing.HOME[1:]} none bind,nosuid,nodev,create=dir 0 0",
    "lxc.mount.entry = shm dev/shm tmpfs nosuid,nodev,size=1g,create=dir 0 0",
    # Apart from the disk, so that a command to clear that can always be run.
    "lxc.mount.entry = shell run/shell tmpfs nosuid,nodev,size=64m,create=dir 0 0",
    "lxc.no_new_privs = 1",
    "lxc.apparmor.profile = unconfined",
    f"lxc.seccomp.profile = {_SECCOMP}",
    f"lxc.cap.keep = {_CAPABILITIES} sys_chroot audit_write",
    *(f"lxc.idmap = {span}" for span in ids.id_map()),
)
_FILES = {
    "/usr/sbin/policy-rc.d": "#!/bin/sh\n# There is no init, so packages start no services.\nexit 101\n",
    "/etc/sudoers.d/deskhand": "# Or `sudo apt-get` would lose the proxy.\nDefaults !env_reset\n",
    # Chromium keeps its own sandbox only for a user who is not root.
    "/run/deskhand/bin/chromium": "#!/bin/sh\n"
    'exec unshare --map-user=1000 --map-group=1000 /run/deskhand/browser "$@"\n',
}


class Container:
    ids = (0, 0)

    def __init__(self, settings: Settings) -> None:
        self._settings, self._rootfs = settings, rootfs(settings)
        self._browser = next((path for path in _BROWSERS if Path(f"{self._rootfs}{path}").exists()), None)
        self.abilities: tuple[Ability, ...] = (
            ("shell", "browser", "root") if self._browser else ("shell", "root")
        )

    def start(self, group: Group, home: Path, proxy_url: str, plan: bytes) -> Child:
        with ExitStack() as stack:
            disk = stack.enter_context(tempfile.TemporaryFile(dir=home.parent))
            disk.truncate(self._settings.sandbox_disk_mb * 2**20)
            archive = in_memory(stack, _archive(self._files(proxy_url, plan)))
            apart = ["setpriv", "--pdeathsig=KILL", "--clear-groups", "unshare", "--mount"]
            launch = [_LAUNCH, self._rootfs, home, disk.fileno(), "\n".join(_CONFIG), ids.on_host(0)]
            first = ["/bin/bash", "-ec", self._first_steps(archive), "bash"]
            command = [*group.joining(), f"PATH={PATH}", *apart, "bash", *map(str, launch), *first]
            return Child(command, {}, [disk.fileno(), archive], subprocess.PIPE)

    def explain(self, stderr: str) -> str | None:
        cause = stderr.strip().partition("\n")[0].rstrip(".") or "it gave no reason"
        return (
            f"The container did not start ({cause}). It needs user namespaces, overlayfs, a loop device and "
            "free disk space. Run `deskhand doctor`, or unset DESKHAND_LXC_ROOTFS to do without root."
        )

    def _files(self, proxy_url: str, plan: bytes) -> dict[str, bytes]:
        program = self._browser
        launcher = browser.launcher(program, proxy_url) if program else browser.failing_launcher(_NO_BROWSER)
        variables = furnishing.variables(proxy_url) | {
            "USER": "root",
            "LOGNAME": "root",
            "PATH": f"/run/deskhand/bin:{PATH}:{furnishing.HOME}/.local/bin",
            "DEBIAN_FRONTEND": "noninteractive",
        }
        assignments = (f"{name}={value}" for name, value in variables.items())
        guest = shlex.join(["env", "-i", *assignments, *furnishing.GUEST_COMMAND])
        own = _FILES | {"/run/deskhand/browser": launcher, "/run/deskhand/start": f'exec {guest} "$@"\n'}
        return furnishing.files(launcher, plan) | {path: text.encode() for path, text in own.items()}

    def _first_steps(self, archive: int) -> str:
        """Done inside, where no link in the root file system can lead to the host."""
        steps = [
            f"export PATH={PATH}; umask 022; tar -xC / <&{archive}; exec {archive}<&-",
            "install -d -m 1777 /tmp/.X11-unix",
            f"sed -i '/^root:/s|:/root:|:{furnishing.HOME}:|' /etc/passwd",
            f"ln -s {bubblewrap.PYTHON} {furnishing.GUEST_PYTHON}",
        ]
        if self._browser and (inside := browser.path_inside(self._browser)) != self._browser:
            steps.append(f"ln -s {self._browser.parent} {inside.parent}")
        return "; ".join([*steps, "source /run/deskhand/start"])


def _archive(files: dict[str, bytes]) -> bytes:
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for path, data in files.items():
            entry = tarfile.TarInfo(os.path.relpath(path, "/"))
            entry.size, entry.mode, entry.mtime = len(data), 0o755, int(time.time()) - 1
            tar.addfile(entry, io.BytesIO(data))
    return archive.getvalue()
