import asyncio
import os
import secrets
from contextlib import asynccontextmanager

import nats
import pytest

from deskhand.bus.connection import connect
from deskhand.bus.tunnels import MESSAGE_BYTES, WINDOW_MESSAGES, Broken, Declined, accepting, open_tunnel
from deskhand.bus.views import Ports
from tests.desktopd.seat import eventually

VIEW = Ports("c-1")


@asynccontextmanager
async def machine_serving(url, serve, **options):
    """Gives the gateway's connection, the machine's, and the machine's name."""
    name = f"m-{secrets.token_hex(4)}"
    async with connect(url) as gateway, connect(url) as machine, accepting(machine, name, serve, **options):
        await machine.flush()
        await machine.flush()  # The client sends its first ping ahead of what it has buffered.
        yield gateway, machine, name


async def echo(_, tunnel):
    await tunnel.accept()
    while data := await tunnel.receive():
        await tunnel.send(data)


async def test_bytes_arrive_whole_and_in_order_both_ways(nats_url):
    sent, received = os.urandom(5_000_000), b""
    async with (
        machine_serving(nats_url, echo) as (gateway, _, name),
        open_tunnel(gateway, name, VIEW) as tunnel,
    ):
        sending = asyncio.create_task(tunnel.send(sent))
        while len(received) < len(sent):
            received += await tunnel.receive()
        await sending

    assert received == sent


async def test_a_sender_stops_one_window_ahead_of_its_reader_and_ends_when_that_leaves(nats_url):
    sent, ended = [], asyncio.Event()

    async def flood(_, tunnel):
        await tunnel.accept()
        try:
            while True:
                sent.append(await tunnel.send(bytes(MESSAGE_BYTES)))
        finally:
            ended.set()

    async with machine_serving(nats_url, flood) as (gateway, _, name):
        async with open_tunnel(gateway, name, VIEW) as tunnel:
            await eventually(lambda: len(sent), WINDOW_MESSAGES)
            for _ in range(WINDOW_MESSAGES):
                await tunnel.receive()
            await eventually(lambda: len(sent), 2 * WINDOW_MESSAGES)
        await ended.wait()


async def test_a_refusal_and_an_absent_machine_are_told_apart(nats_url):
    async def decline(view, _):
        raise Declined(f"Not {view.computer}.")

    async with machine_serving(nats_url, decline) as (gateway, _, name):
        for machine, error, says in [(name, Declined, "Not c-1"), ("m-absent", Broken, "not connected")]:
            with pytest.raises(error, match=says):
                async with open_tunnel(gateway, machine, VIEW):
                    pass


async def test_a_lost_message_breaks_the_tunnel(nats_url):
    async def lose_one(_, tunnel):
        await tunnel.accept()
        tunnel._sent += 1  # As if the bus had dropped it.
        await tunnel.send(b"second")

    async with machine_serving(nats_url, lose_one) as (gateway, _, name):
        with pytest.raises(Broken, match="lost"):
            async with open_tunnel(gateway, name, VIEW) as tunnel:
                await tunnel.receive()


async def test_both_ends_give_up_when_one_falls_off_the_bus(nats_url):
    ended = asyncio.Event()

    async def wait(_, tunnel):
        await tunnel.accept()
        await tunnel.until_over()
        ended.set()

    async with machine_serving(nats_url, wait, silence_s=1) as (_, _, name):
        gateway = await nats.connect(nats_url)
        async with open_tunnel(gateway, name, VIEW, silence_s=1) as tunnel:
            await gateway.close()

            with pytest.raises(Broken):
                await tunnel.receive()
            await ended.wait()
