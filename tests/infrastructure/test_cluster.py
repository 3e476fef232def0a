"""The bus on three NATS servers, with TLS."""

import asyncio
import os
import signal
from contextlib import ExitStack

import pytest
from nats.js.api import StreamConfig

from deskhand.bus import stream
from deskhand.bus.connection import connect
from deskhand.bus.replicas import ensure_stream
from deskhand.cli.local.reachable import bus_problem
from deskhand.events.values import Role
from deskhand.runtime.errors import SetupError
from tests.infrastructure.outside import nats_cluster
from tests.local.processes import eventually
from tests.support.servers import running


@pytest.fixture(scope="module")
def nodes(tmp_path_factory, authority):
    users = [{"user": "services", "password": "for-services"}]
    with ExitStack() as exits:
        cluster = nats_cluster(tmp_path_factory.mktemp("cluster"), authority, users)
        yield [exits.enter_context(running(node)) for node in cluster]


@pytest.fixture
def url(nodes, authority):
    url = ",".join(f"nats://services:for-services@localhost:{node.port}" for node in nodes)
    eventually(lambda: bus_problem(url, authority.file) is None)
    return url


async def until(condition):
    async with asyncio.timeout(60):
        while not await condition():  # noqa: ASYNC110
            await asyncio.sleep(0.1)


async def test_a_stream_with_one_copy_gets_three_and_so_do_its_consumers(url, authority):
    async def copies():
        info = await bus.jetstream().consumer_info(stream.STREAM, Role.PLANNER)
        return 1 + sum(bool(each.current) for each in info.cluster.replicas or [])

    async def has_three():
        return await copies() == 3

    async with connect(url, ca_file=authority.file) as bus:
        await stream.Inbox(bus, Role.PLANNER, replicas=1).open()
        await stream.offer(bus, "waiting", Role.PLANNER)
        assert await copies() == 1

        await (inbox := stream.Inbox(bus, Role.PLANNER)).open()

        assert (await bus.jetstream().stream_info(stream.STREAM)).config.num_replicas == 3
        await until(has_three)
        assert stream.task_of(await inbox.next()) == "waiting"


async def test_one_server_serves_whatever_number_of_copies_is_asked_for(nats_url):
    async with connect(nats_url) as bus:
        for replicas in (None, 3, 3):
            await ensure_stream(bus.jetstream(), StreamConfig("ALONE", subjects=["alone"]), replicas)
            assert (await bus.jetstream().stream_info("ALONE")).config.num_replicas == 1
        await bus.jetstream().delete_stream("ALONE")


async def test_a_bus_that_cannot_prove_who_it_is_is_named_and_never_used(
    url, nats_url, authority, other_authority, tmp_path
):
    for address, file, cause in [
        (url, other_authority.file, "not trusted.*DESKHAND_NATS_CA_FILE"),
        (url, None, "not trusted.*DESKHAND_NATS_CA_FILE"),
        (nats_url, authority.file, "offers no TLS"),
        (nats_url.replace("nats://", "tls://"), None, "offers no TLS"),
        (url, authority.key, "holds no certificate"),
        (url, tmp_path / "absent", "Cannot read"),
    ]:
        with pytest.raises(SetupError, match=cause):
            async with connect(address, ca_file=file):
                pass
    assert "not trusted" in await asyncio.to_thread(bus_problem, url, other_authority.file)


@pytest.mark.thorough
async def test_a_server_that_falls_silent_is_left_before_a_machine_would_freeze(url, nodes, authority):
    async def has_moved():
        return bus.is_connected and bus.connected_url.port != silent.port

    async with connect(url, ca_file=authority.file) as bus:
        silent = next(node for node in nodes if node.port == bus.connected_url.port)
        os.kill(silent.pid, signal.SIGSTOP)
        try:
            await asyncio.wait_for(until(has_moved), 20)
        finally:
            os.kill(silent.pid, signal.SIGCONT)
