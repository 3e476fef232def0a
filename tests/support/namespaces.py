"""Other machines, as network namespaces that are wired to this one and to nothing else."""

import ctypes
import os
import secrets
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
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
    link: str  # This machine's end of the wire.

    def listening(self):
        return subprocess.check_output([*self.inside, "ss", "-Hltu"], text=True).splitlines()

    def call(self, function):
        """A socket that `function` opens belongs to the namespace."""

        def enter_and_call():
            with open(self.inside[1].removeprefix("--net=")) as place:
                assert ctypes.CDLL(None).setns(place.fileno(), 0) == 0
            return function()

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(enter_and_call).result()

    def reach(self, address):
        """Another address of this machine."""
        _ip(self.inside, f"route add {address} via {self.gateway}")

    @contextmanager
    def partitioned(self):
        """Every packet is lost, in both directions, and neither side is told."""
        ends = [((), f"{self.address} dev {self.link}"), (self.inside, f"{self.gateway} dev wire")]
        for prefix, peer in ends:
            _ip(prefix, f"neighbour replace {peer} lladdr 02:00:00:00:00:01 nud permanent")
        try:
            yield
        finally:
            for prefix, peer in ends:
                _ip(prefix, f"neighbour delete {peer}")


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
        yield Namespace(inside, gateway, address, link)


def _ip(prefix, *commands):
    subprocess.run([*prefix, "ip", "-batch", "-"], input="\n".join(commands) + "\n", text=True, check=True)
