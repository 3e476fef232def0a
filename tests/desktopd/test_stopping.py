"""Once a fence is answered, nothing more of the action that it stopped arrives."""

import asyncio
import socket

import pytest
import pytest_asyncio

from deskhand.events import actions as a
from deskhand.events.desk import Fence
from tests.desktopd.seat import eventually, seat_on
from tests.desktopd.site import serving

pytestmark = pytest.mark.asyncio(loop_scope="module")
FAMILY = "setsid sleep 900 & (trap '' TERM INT HUP; touch begun; sleep 900) | sleep 900"


@pytest.fixture(scope="module")
def site():
    with serving() as site:
        yield site


@pytest.fixture(scope="module")
def silent():
    """A server that never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        yield server


def address_of(server):
    return "{}:{}".format(*server.getsockname())


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def seat(tmp_path_factory, site, silent):
    allowed = f"{site.address},{address_of(silent)}"
    async with seat_on(tmp_path_factory.mktemp("stopping"), sandbox_allow=allowed) as seat:
        await site.open_in(seat)
        yield seat


async def stop(seat, acting):
    seat.epoch += 1
    await seat.send(Fence(seat.name, seat.epoch))
    assert "interrupted" in (await acting).text


@pytest.mark.parametrize("action", [a.Bash(FAMILY), a.RunPython(f"import os; os.system({FAMILY!r})")])
async def test_no_process_of_a_command_runs_on(seat, action):
    await seat.bash("rm -f begun")
    acting = asyncio.create_task(seat.act(action))
    await seat.until_file("begun")

    await stop(seat, acting)

    assert "sleep" not in await seat.bash("cat /proc/[0-9]*/comm; true")


@pytest.mark.parametrize(
    ("action", "down", "up"),
    [
        (a.Type("".join(map(chr, range(0x4E00, 0x4EC8)))), "keydown", "keyup"),
        (a.Key("F9 " * 1000, repeat=100), "keydown", "keyup"),
        (a.LeftClickDrag((600, 300), (900, 600)), "mousedown", "mouseup"),
    ],
    ids=["type", "key", "drag"],
)
async def test_input_ends_with_everything_let_go(seat, site, action, down, up):
    await site.reset()
    acting = asyncio.create_task(seat.act(action))
    await eventually(lambda: bool(site.seen(down)))

    seat.epoch += 1
    await seat.send(Fence(seat.name, seat.epoch))
    await seat.do(a.Key("Escape"))

    await acting
    await eventually(lambda: ("Escape",) in site.seen("keyup", "key"))
    assert [event.get("key") for event in site.events[-2:]] == ["Escape", "Escape"]
    assert len(site.seen(down)) == len(site.seen(up)) < 100_000


async def test_a_page_that_was_asked_for_is_called_off(seat, silent):
    acting = asyncio.create_task(seat.act(a.BrowserOpen(f"http://{address_of(silent)}/")))
    with (await asyncio.to_thread(silent.accept))[0] as request:
        request.settimeout(20)  # Less than browser_open waits by itself.
        assert (await asyncio.to_thread(request.recv, 65536)).startswith(b"GET /")

        await stop(seat, acting)

        assert await asyncio.to_thread(request.recv, 65536) == b""
