"""Other machines, as network namespaces that are wired to this one and to nothing else."""

import os
import secrets
import shutil
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

import pytest

needs_namespaces = pytest.mark.skipif(
    os.geteuid() != 0 or not shutil.which("ip"), reason="Making a network namespace takes root and iproute2."
)


@dataclass(frozen=True)
class Namespace:
    inside: tuple[str, ...]  # The start of a command line.
    gateway: str  # This machine, as it is seen from there.
    address: str

    def listening(self):
        return subprocess.check_output([*self.inside, "ss", "-Hltu"], text=True).splitlines()


@contextmanager
def namespace():
    """It is held by a process that reads from us, so even a test run that is killed leaves none."""
    link, net = f"dh{secrets.token_hex(4)}", f"198.18.{secrets.randbelow(256)}"
    first = 4 * secrets.randbelow(64)
    gateway, address = f"{net}.{first + 1}", f"{net}.{first + 2}"
    holding = ["unshare", "--net", "sh", "-c", "echo; exec cat"]
    with subprocess.Popen(holding, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        inside = ("nsenter", f"--net=/proc/{holder.pid}/ns/net")
        _ip((), f"link add {link} type veth peer name wire netns {holder.pid}")
        _ip((), f"addr add {gateway}/30 dev {link}", f"link set {link} up")
        _ip(inside, f"addr add {address}/30 dev wire", "link set wire up", "link set lo up")
        yield Namespace(inside, gateway, address)


def _ip(prefix, *commands):
    subprocess.run([*prefix, "ip", "-batch", "-"], input="\n".join(commands) + "\n", text=True, check=True)
