"""desktopd's end of each view, on every kind of computer."""

import secrets
from contextlib import asynccontextmanager

import msgspec
import pytest

from deskhand.bus import views
from deskhand.bus.connection import connect
from deskhand.bus.tunnels import Declined, open_tunnel
from deskhand.desktopd.live import serve_views
from deskhand.desktopd.terminal import Terminal
from deskhand.events.actions import BrowserOpen, RunPython
from tests.desktopd.own_screen import attach, own_screen
from tests.desktopd.seat import eventually, machine_on
from tests.sandboxes.back_ends import computer, on_both


@asynccontextmanager
async def viewing(nats_url, machine):
    name = f"m-{secrets.token_hex(4)}"
    async with connect(nats_url) as bus, serve_views(bus, name, machine):
        yield lambda view: open_tunnel(bus, name, view)


@on_both
async def test_a_sandbox_shows_its_screen_its_terminal_and_its_own_ports(nats_url, tmp_path, root):
    async with computer(tmp_path, root) as (machine, seat), viewing(nats_url, machine) as view:
        await seat.do(RunPython("print('é')"))
        # The second shares its number with the proxy, which is what a connection would reach.
        await seat.bash("python3 -m http.server 8123 & python3 -u -m http.server -b 127.0.0.2 3128 >beside &")
        await eventually(lambda: seat.bash("grep -c Serving beside || true"), "1")
        await eventually(machine.computer(seat.name).running_desktop.ports, [8123])

        async with view(views.Screen(seat.name)) as tunnel:
            assert await tunnel.receive() == b"RFB 003.008\n"
        async with view(views.Printing(seat.name)) as tunnel:
            pieces = [msgspec.msgpack.decode(await tunnel.receive(), type=views.Printed) for _ in range(2)]
            assert [(each.stream, "é" in each.text) for each in pieces] == [
                ("command", True),
                ("stdout", True),
            ]
        async with view(views.Connection(seat.name, 8123)) as tunnel:
            await tunnel.send(b"GET / HTTP/1.0\r\n\r\n")
            assert (await tunnel.receive()).startswith(b"HTTP/1.0 200")


async def test_the_browsers_devtools_cannot_be_previewed(nats_url, tmp_path):
    async with computer(tmp_path) as (machine, seat), viewing(nats_url, machine) as view:
        await seat.do(BrowserOpen("file:///home/user"))
        port = int(await seat.bash("find ~ /tmp -name DevToolsActivePort -exec head -1 {} +"))

        with pytest.raises(Declined, match=f"listens on port {port}"):
            async with view(views.Connection(seat.name, port)):
                pass


async def test_an_attached_screen_says_that_it_has_no_vnc(nats_url, tmp_path, monkeypatch):
    with own_screen(monkeypatch):
        async with (
            machine_on(tmp_path, attach="screen", desktops=0) as machine,
            viewing(nats_url, machine) as view,
        ):
            seat = await attach(machine, tmp_path)

            with pytest.raises(Declined, match="no VNC"):
                async with view(views.Screen(seat.name)):
                    pass


def test_a_viewer_that_falls_behind_the_backlog_is_told_of_the_gap_and_goes_on():
    terminal = Terminal()
    terminal.write("stdout", b"first")
    place = terminal.next_after("").id
    terminal.write("stdout", "€".encode() * 1_000_000)

    pieces = []
    while piece := terminal.next_after(pieces[-1].id if pieces else place):
        pieces.append(piece)

    gap, *rest = pieces
    text = "".join(each.text for each in rest)
    assert (gap.stream, set(text), 250_000 < len(text) <= 256 * 1024) == ("skipped", {"€"}, True)
