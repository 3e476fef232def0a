"""What cannot work is named, with its fix, by `up` and by `doctor`."""

import shutil
import socket

import pytest

from deskhand.cli.local.ports import free_port
from deskhand.cli.local.reachable import bus_problem, database_problem

CLOSED = f"me:hunter2@127.0.0.1:{free_port()}"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DESKHAND_DATABASE_URL", f"postgresql://{CLOSED}/deskhand"),
        ("DESKHAND_NATS_URL", f"nats://{CLOSED}"),
        ("DESKHAND_SANDBOX_ALLOW", "localhost"),
        ("DESKHAND_DATA_DIR", "/dev/null/deskhand"),
    ],
    ids=["database", "bus", "allow list", "data folder"],
)
def test_up_names_a_bad_setting(site, name, value):
    up = site.run("up", **{name: value})

    assert up.returncode == 2
    assert name in up.stderr
    assert "hunter2" not in up.stderr


def test_a_malformed_url_is_named_and_not_quoted():
    assert "DESKHAND_DATABASE_URL is not valid" in database_problem("mysql:hunter2")
    assert "hunter2" not in database_problem("mysql:hunter2") + bus_problem("nats://127.0.0.1:hunter2")


@pytest.mark.parametrize("command", [["up"], ["serve", "api"]], ids=["up", "serve"])
def test_a_port_in_use_is_named(site, command):
    with socket.create_server(("127.0.0.1", site.settings.port)):
        refused = site.run(*command)

    assert refused.returncode == 2
    assert f"Port {site.settings.port} on 127.0.0.1 is in use" in refused.stderr


@pytest.mark.skipif(bool(shutil.which("nats-server", path="/usr/sbin")), reason="It cannot be hidden there.")
def test_a_missing_program_is_named(site):
    up = site.run("up", PATH=str(site.folder), XDG_CACHE_HOME=str(site.folder))

    assert up.returncode == 2
    assert "nats-server is not installed" in up.stderr


def test_doctor_names_every_fault_at_once(site):
    faults = {
        "DESKHAND_DATABASE_URL": f"postgresql://{CLOSED}/deskhand",
        "DESKHAND_NATS_URL": f"nats://{CLOSED}",
        "DESKHAND_BROWSER": str(site.folder),
        "DESKHAND_SANDBOX_ALLOW": "localhost",
        "DESKHAND_LXC_ROOTFS": str(site.folder),
    }
    doctor = site.run("doctor", DESKHAND_DESKTOPS="1", **faults)

    assert doctor.returncode == 2
    assert [name for name in [*faults, "ANTHROPIC_API_KEY"] if name not in doctor.stdout] == []
