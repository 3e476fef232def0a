"""One running stack, looked at from every side."""

import os
import stat

import pytest
from msgspec.structs import replace

from deskhand.cli.local.gateway import live_processes
from deskhand.cli.local.ports import free_port
from deskhand.cli.local.reachable import bus_problem, database_problem
from deskhand.cli.local.record import Urls
from deskhand.cli.local.services import ROLES, service_environment
from deskhand.cli.local.stack import with_local_servers
from deskhand.llm.keys import NO_KEY
from deskhand.runtime.settings import Settings
from tests.local.processes import eventually, program
from tests.local.site import Site
from tests.support.standin import StandIn, say


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("up")
    (folder / "click.py").write_text("raise SystemExit('shadowed')")
    (folder / ".env").write_text("DESKHAND_ATTEMPTS=7\n")
    program(folder / "bin/bwrap", "echo no namespaces today >&2; exit 1")
    with Site(folder, PGPASSWORD="hunter2", PATH=f"{folder / 'bin'}:{os.environ['PATH']}") as site:
        site.up("--executors", "2", "--desktops", "1")
        yield site


def test_it_starts_every_service_and_says_what_to_do_next(running):
    said = running.transcript.read_text()

    assert sorted(role for role, _ in live_processes(running.settings)) == sorted([*ROLES, "executor"])
    assert running.settings.server_url in said
    assert str(running.settings.data_dir / "token") in said
    assert NO_KEY in said
    assert "no namespaces today" in said


def test_each_service_gets_only_what_it_needs(running):
    planner, desktopd = (
        running.child("serve planner").environment,
        running.child("serve desktopd").environment,
    )

    assert planner["DESKHAND_DATABASE_URL"].startswith("postgresql://deskhand_service:")
    assert not planner.keys() & {"DESKHAND_DATABASE_OWNER_URL", "DESKHAND_ATTEMPTS"}
    assert desktopd["DESKHAND_NATS_URL"].startswith("nats://desktopd:")
    assert not desktopd.keys() & {"DESKHAND_DATABASE_URL", "PGPASSWORD"}


def test_no_configured_secret_is_passed_on_to_desktopd():
    secrets = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "DESKHAND_TOKEN", "DESKHAND_DATABASE_OWNER_URL"]
    base = dict.fromkeys([*secrets, "DESKHAND_DATABASE_URL", "HOME"], "set")

    passed = service_environment("desktopd", base, Urls("database", "owner", "wide", "narrow"))

    assert passed == {"HOME": "set", "DESKHAND_NATS_URL": "narrow"}


def test_commands_find_the_stack_by_its_data_folder(running):
    found = with_local_servers(Settings(data_dir=running.settings.data_dir))

    assert found.port == running.settings.port
    assert (database_problem(found.database_url), bus_problem(found.nats_url)) == (None, None)
    assert stat.S_IMODE((found.data_dir / "local/stack.json").stat().st_mode) == 0o600


def test_a_token_for_a_bus_on_loopback_comes_with_the_way_to_open_it(running):
    done = running.run("computers", "join-token")

    assert "deskhand computers join dh1." in done.stdout
    assert "loopback only" in done.stderr
    assert "DESKHAND_NATS_HOST" in done.stderr
    assert "no token for a machine 'm-0'" in running.run("computers", "revoke", "m-0").stderr


def test_what_the_user_has_set_is_kept(running):
    chosen = replace(running.settings, port=1234, database_url="postgresql:///mine", nats_url="nats://mine")

    assert with_local_servers(chosen) == chosen


def test_a_second_up_on_the_same_folder_is_refused(running):
    second = running.run("up", "--port", str(free_port()))

    assert second.returncode == 2
    assert f"pid {running.record.pid}" in second.stderr
    assert "deskhand down" in second.stderr


@pytest.mark.parametrize("by", ["folder", "url"])
def test_a_command_borrows_the_stack_and_leaves_it_up(running, by):
    elsewhere = {
        "DESKHAND_DATA_DIR": str(running.folder / "none"),
        "DESKHAND_URL": running.settings.server_url,
    }
    user = running.user(workers=True, **(elsewhere if by == "url" else {"DESKHAND_PORT": ""}))

    assert user.communicate()[0] == f"{running.settings.server_url} borrowed\n"
    assert running.ready


def test_another_folders_stack_is_not_borrowed(running, site):
    user = site.user(workers=True, DESKHAND_PORT=str(running.settings.port))

    assert f"Port {running.settings.port} on 127.0.0.1 is in use" in user.communicate()[0]
    assert user.returncode == 2


def test_another_folder_and_port_runs_beside_it(running, site):
    user = site.user(workers=False)

    assert user.stdout.readline() == f"{site.settings.server_url} temporary\n"
    assert running.ready


def test_doctor_passes_a_running_stack_and_a_working_key(running):
    with StandIn(lambda _: say("Hello")) as model:
        key = {"ANTHROPIC_API_KEY": model.key, "ANTHROPIC_BASE_URL": model.url}
        doctor = running.run("doctor", DESKHAND_PORT="", **key)

    assert doctor.returncode == 0, doctor.stdout
    assert f"ready at {running.settings.server_url}" in doctor.stdout
    assert len({request.model for request in model.received}) == len(model.received) == 3


def test_children_that_die_come_back_at_the_same_addresses(running):
    urls = running.record.urls
    for words in ("/postgres -h", "nats-server", "serve api", "serve planner"):
        running.child(words).send()

    def planner_is_heard_from():
        planner = running.child("serve planner")
        return planner and ("planner", planner.pid) in (live_processes(running.settings) or ())

    eventually(lambda: "Starting planner again" in running.transcript.read_text())
    eventually(planner_is_heard_from)
    assert (database_problem(urls.database), bus_problem(urls.nats)) == (None, None)
