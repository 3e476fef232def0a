import asyncio
import os
import stat
import subprocess
import sys

import nats
import psycopg
import pytest

from deskhand.cli.local.nats import DESKTOPD_USER, SERVICES_USER, Nats
from deskhand.cli.local.postgres import OWNER_ROLE, SERVICE_ROLE, Postgres, cluster_dir
from deskhand.cli.local.reachable import bus_problem, database_problem
from deskhand.runtime.errors import SetupError
from tests.local.processes import eventually, family, process
from tests.support.servers import running


@pytest.fixture(scope="module")
def data_dir(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    home.chmod(0o700)
    return home / 'it\'s "dätä" $HOME'


@pytest.fixture(scope="module")
def postgres(data_dir):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LC_ALL", "xx_XX.ISO-8859-1")
        with running(Postgres(data_dir)) as server:
            yield server


@pytest.fixture(scope="module")
def bus(data_dir):
    with running(Nats(data_dir, machine="m-1")) as server:
        yield server


def ask(url, query):
    with psycopg.connect(url) as connection:
        return connection.execute(query).fetchone()


def test_postgres_runs_under_a_private_folder_and_leaves_it_private(postgres, data_dir):
    assert ask(postgres.url(OWNER_ROLE), "SHOW listen_addresses") == ("127.0.0.1",)
    assert stat.S_IMODE(data_dir.parent.stat().st_mode) == 0o700


def test_text_is_utf8_whatever_the_locale(postgres):
    assert ask(postgres.url(SERVICE_ROLE), "SELECT length('東京'), 'É' ILIKE 'é'") == (2, True)


def test_the_service_role_has_no_powers(postgres):
    powers = "SELECT rolsuper, rolcreatedb, rolcreaterole FROM pg_roles WHERE rolname = current_user"
    assert ask(postgres.url(SERVICE_ROLE), powers) == (False, False, False)


def test_a_wrong_password_is_refused_and_not_repeated(postgres, bus):
    database = database_problem(f"postgresql://{OWNER_ROLE}:hunter2@127.0.0.1:{postgres.port}/deskhand")
    messages = bus_problem(f"nats://{SERVICES_USER}:hunter2@127.0.0.1:{bus.port}")

    assert "password authentication failed" in database
    assert "refuses this user and password" in messages
    assert "hunter2" not in database + messages


def test_no_password_is_on_a_command_line_or_readable_by_others(postgres, bus, data_dir):
    files = list(data_dir.glob("*/*.password"))
    command_lines = " ".join(member.command_line for member in family(postgres.pid) + family(bus.pid))

    assert len(files) == 4
    assert not [file for file in files if file.read_text().strip() in command_lines]
    assert {stat.S_IMODE(file.stat().st_mode) for file in [*files, data_dir / "nats/server.conf"]} == {0o600}


@pytest.mark.parametrize("zombie", [False, True])
def test_postgres_starts_after_a_hard_stop_though_its_pid_is_taken(postgres, data_dir, zombie):
    owner = cluster_dir(data_dir).stat()
    as_owner = {"user": owner.st_uid} if os.geteuid() == 0 else {}
    for member in family(postgres.pid):
        member.send()
    eventually(lambda: postgres.pid is None)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, cwd="/", **as_owner) as squatter:
        if zombie:
            squatter.stdin.close()
            eventually(lambda: not process(squatter.pid).alive)
        pid_file = cluster_dir(data_dir) / "postmaster.pid"
        pid_file.write_text(f"{squatter.pid}\n" + pid_file.read_text().partition("\n")[2])

        postgres.start()

    assert database_problem(postgres.url(SERVICE_ROLE)) is None


def test_a_data_folder_is_opened_only_by_its_own_major(tmp_path, monkeypatch):
    cluster_dir(tmp_path).mkdir(parents=True)
    (cluster_dir(tmp_path) / "PG_VERSION").write_text("10\n")
    monkeypatch.setitem(sys.modules, "rattler", None)  # As if installed without the `fetch` extra.

    with pytest.raises(SetupError, match=r"Postgres 10, which made this data folder.*postgresql-10"):
        Postgres(tmp_path)


async def test_desktopd_reaches_only_its_own_subjects(bus):
    refusals = asyncio.Queue()
    services = await nats.connect(bus.url(SERVICES_USER))
    desktopd = await nats.connect(bus.url(DESKTOPD_USER), error_cb=refusals.put)
    heard_by_services = await services.subscribe(">")
    await services.flush()

    for subject in ("desk.m-2.in.command", "desk.*.in.>", "_INBOX.>"):
        await desktopd.subscribe(subject)
        assert subject.lower() in str(await asyncio.wait_for(refusals.get(), 30)).lower()
    heard_by_desktopd = await desktopd.subscribe("desk.m-1.in.command")
    for subject in ("desk.m-2.out.beat", "$JS.API.INFO", "desk.m-1.out.beat"):
        await desktopd.publish(subject)

    assert (await heard_by_services.next_msg(30)).subject == "desk.m-1.out.beat"
    await services.publish("desk.m-1.in.command", b"click")
    assert (await heard_by_desktopd.next_msg(30)).data == b"click"
    await desktopd.close()
    await services.close()
