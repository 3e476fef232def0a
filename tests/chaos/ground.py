"""What the run stands on: mounts and a network of its own, which end with it however it ends."""

import ctypes
import os
import shutil
import subprocess
from contextlib import contextmanager, suppress

_NEW_MOUNTS, _NEW_NETWORK, _SET_CHILD_SUBREAPER = 0x20000, 0x40000000, 36
_DISK_BYTES = 2**30


def adopt_orphans():
    """Whatever a killed service leaves running stays among this process's descendants."""
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))


def isolate():
    """False without root. It must come before any thread."""
    if not shutil.which("ip") or ctypes.CDLL(None).unshare(_NEW_MOUNTS | _NEW_NETWORK):
        return False
    subprocess.run(["mount", "--make-rprivate", "/"], check=True)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    return True


@contextmanager
def small_disk(folder):
    folder.mkdir(parents=True)
    subprocess.run(
        ["mount", "-t", "tmpfs", "-o", f"size={_DISK_BYTES},mode=755", "chaos", folder], check=True
    )
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filling(folder):
    """Gives a function that takes whatever room there is, as a program that keeps writing would."""
    while _resize(folder, shutil.disk_usage(folder).used + 2**22):  # It fails if the disk has outgrown that.
        pass

    def fill():
        with suppress(OSError), (folder / "ballast").open("ab", buffering=0) as ballast:
            while ballast.write(bytes(2**20)):
                pass

    try:
        yield fill
    finally:
        assert not _resize(folder, _DISK_BYTES)
        (folder / "ballast").unlink(missing_ok=True)


def _resize(folder, size):
    assert os.path.ismount(folder), "Only a disk of the run's own may be filled."
    return subprocess.run(["mount", "-o", f"remount,size={size}", folder], capture_output=True).returncode
