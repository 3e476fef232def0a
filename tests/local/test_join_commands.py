"""Joining, where no whole stack is needed."""

import asyncio
import json
import socket
import sys

import pytest

from deskhand.cli.join_token import JoinToken
from deskhand.cli.local.nats import Nats
from deskhand.cli.local.roster import Roster
from deskhand.cli.membership import Membership
from deskhand.cli.standing import Standing
from deskhand.runtime.errors import SetupError
from tests.support.servers import running

TOKEN = JoinToken("m-1", "hunter2", ("tls://server.test:4222",), b"certificate")


def test_a_token_survives_folding_but_no_damage():
    text = TOKEN.encode()

    assert JoinToken.decode(f" {text[:30]}\n{text[30:]}\r\n") == TOKEN
    for damaged in ("", "dh1.", "é", text[:-3], text[4:], text[:20] + text[20:].swapcase()):
        with pytest.raises(SetupError, match="damaged"):
            JoinToken.decode(damaged)


def test_kept_flags_give_way_to_the_environment_and_that_to_new_flags(monkeypatch):
    monkeypatch.setenv("DESKHAND_DESKTOPS", "5")
    monkeypatch.setenv("DESKHAND_ATTACH", "shell")
    membership = Membership(TOKEN, {"labels": "gpu", "desktops": "1", "attach": "screen"})

    settings = membership.settings({"attach": "off"})

    assert (settings.labels, settings.desktops, settings.attach) == ("gpu", 5, "off")


def test_an_unreachable_server_is_named_and_nothing_is_kept(site):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        token = JoinToken("m-1", "hunter2", (f"nats://{address}",)).encode()

        done = site.run("computers", "join", DESKHAND_JOIN_TOKEN=token)

    assert done.returncode == 2
    assert f"Cannot reach the server at {address}" in done.stderr
    assert "hunter2" not in done.stderr
    assert "has not joined" in site.run("computers", "join").stderr


def test_an_outside_bus_gets_a_user_entry_and_its_own_login_stays_out_of_the_token(site):
    outside = {"DESKHAND_NATS_URL": "tls://admin:secret@a.test:4000,tls://admin:secret@b.test"}

    said = json.loads(site.run("computers", "join-token", "--json", **outside).stdout)

    token, entry = JoinToken.decode(said["token"]), said["nats_user"]
    assert token.servers == ("tls://a.test:4000", "tls://b.test:4222")
    assert (entry["user"], entry["password"]) == (token.machine, token.password)
    assert entry["permissions"]["subscribe"] == [f"desk.{token.machine}.in.>"]
    assert "Nothing was revoked" in site.run("computers", "revoke", token.machine, **outside).stderr


def test_the_bus_keeps_the_port_that_a_token_names(tmp_path):
    first = Nats(tmp_path, "m-0")
    Roster(tmp_path).add("m-1", "hunter2", first.port)

    assert Nats(tmp_path, "m-0").port == first.port
    with (
        socket.create_server(("127.0.0.1", first.port)),
        pytest.raises(SetupError, match="DESKHAND_NATS_PORT"),
    ):
        Nats(tmp_path, "m-0")


async def test_of_two_that_start_together_with_one_token_at_most_one_stays(tmp_path):
    bus = Nats(tmp_path, "m-0")
    Roster(tmp_path).add("m-1", "hunter2", bus.port)
    token = JoinToken("m-1", "hunter2", (f"nats://127.0.0.1:{bus.port}",))
    with running(bus):
        twins = [asyncio.create_task(Standing(token).guard(asyncio.Event().wait())) for _ in range(2)]
        left, _ = await asyncio.wait(twins, return_when=asyncio.FIRST_COMPLETED)
        for twin in twins:
            twin.cancel()
        await asyncio.gather(*twins, return_exceptions=True)

    assert "already running" in str(left.pop().exception())


def test_joining_needs_neither_linux_nor_a_database(site):
    absent = ("fcntl", "pwd", "grp", "psycopg", "deskhand.store", "deskhand.cli.local.child")
    program = f"""
import subprocess, sys
sys.modules.update(dict.fromkeys({absent}))
import deskhand.desktopd.service
from deskhand.cli.main import main
main()
"""
    done = site.execute([sys.executable, "-Pc", program, "computers", "join", "dh1.cut"])

    assert "damaged or cut short" in done.stderr
