"""What only the LXC back end does."""

import hashlib
import os
import subprocess
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from deskhand.desktopd.lxc.requirements import container_problem
from deskhand.desktopd.lxc.trial import try_container
from deskhand.desktopd.sandbox import offers_root
from deskhand.events.actions import Bash
from deskhand.events.desk import Open
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings
from tests.sandboxes.back_ends import ROOTFS, computer, machine_with_lxc, needs_lxc, take_seat
from tests.sandboxes.packages import build_deb


@pytest.fixture
def mirror(tmp_path):
    """An apt source with one package, whose installation makes a user and gives it a folder."""
    deb = build_deb(tmp_path / "mirror", "ledger", "useradd --system clerk; chown -R clerk /opt/ledger")
    facts = f"Filename: ./{deb.name}\nSize: {deb.stat().st_size}\n"
    facts += f"SHA256: {hashlib.sha256(deb.read_bytes()).hexdigest()}\n"
    deb.with_name("Packages").write_text(subprocess.check_output(["dpkg-deb", "-f", deb], text=True) + facts)
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=deb.parent)
    ) as server:
        Thread(target=server.serve_forever, args=(0.02,)).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@needs_lxc
async def test_root_installs_with_apt_through_the_proxy_and_no_other_container_sees_it(tmp_path, mirror):
    async with computer(tmp_path, root=True, sandbox_allow=mirror) as (machine, seat):
        await seat.bash(
            "rm -f /etc/apt/sources.list.d/*;"
            f"echo 'deb [trusted=yes] http://{mirror} ./' >/etc/apt/sources.list;"
            "unset no_proxy NO_PROXY; apt-get update && apt-get install -y ledger"
        )
        other = await take_seat(machine, tmp_path, root=True, name="c-2")

        assert await seat.bash("id -u; ledger; stat -c %U /opt/ledger") == "0\nledger opened\nclerk"
        assert (await other.act(Bash("ledger"))).exit_code == 127
        assert not (ROOTFS / "opt/ledger").exists()


@needs_lxc
async def test_a_full_container_says_so_and_goes_on(tmp_path):
    async with computer(tmp_path, root=True, sandbox_disk_mb=32) as (_, seat):
        filled = await seat.act(Bash("for name in a b c; do head -c 15M /dev/zero >/opt/$name; done"))

        assert "No space left on device" in filled.text
        assert await seat.bash("rm /opt/[abc]; echo room >/opt/a; cat /opt/a") == "room"


@needs_lxc
async def test_a_container_that_cannot_start_is_explained(tmp_path):
    broken = tmp_path / "rootfs"
    (broken / "usr/bin").mkdir(parents=True)
    (broken / "usr/bin/Xtigervnc").touch()
    os.chown(broken / "usr/bin/Xtigervnc", ROOTFS.stat().st_uid, -1)

    assert "root" in await try_container(Settings(lxc_rootfs=ROOTFS))
    with pytest.raises(SetupError, match=r"The container did not start .* DESKHAND_LXC_ROOTFS"):
        await try_container(Settings(lxc_rootfs=broken))


async def test_without_a_root_file_system_a_task_gets_a_desktop_and_no_root(tmp_path):
    settings = Settings(lxc_rootfs=tmp_path / "missing")
    async with machine_with_lxc(tmp_path, lxc_rootfs=settings.lxc_rootfs) as machine:
        sight = await machine.handle(Open("c-1", 1, wants_root=True))

    assert "shell" in sight.abilities
    assert "root" not in sight.abilities
    assert not offers_root(settings)
    assert container_problem(settings)
