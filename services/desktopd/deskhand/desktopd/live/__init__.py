"""The screen, the terminal and previews, for viewers at the gateway."""

import asyncio
import socket
from contextlib import AbstractAsyncContextManager, suppress
from functools import partial

import msgspec
from nats.aio.client import Client

from deskhand.bus import views
from deskhand.bus.tunnels import MESSAGE_BYTES, Broken, Declined, Tunnel, accepting, until_first_ends
from deskhand.desktopd.computer import Computer
from deskhand.desktopd.desktop import Desktop, Lost
from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.live.inputs import show_inputs
from deskhand.desktopd.live.screen import show_screen
from deskhand.desktopd.machine import Machine

_RECHECK_S = 0.25


def serve_views(client: Client, name: str, machine: Machine) -> AbstractAsyncContextManager[None]:
    return accepting(client, name, partial(_serve, machine))


async def _serve(machine: Machine, view: views.View, tunnel: Tunnel) -> None:
    # A viewer never starts a desktop: it could bring back one that is being destroyed.
    computer = machine.computer(view.computer)
    desktop = computer.running_desktop if computer else None
    if not (computer and desktop):
        raise Broken("The desktop is not running.")
    try:
        await until_first_ends(_show(computer, desktop, view, tunnel), tunnel.until_over())
    except Failure as failure:
        raise Declined(str(failure)) from None
    except (Lost, OSError):
        raise Broken("The connection into the desktop was cut.") from None


async def _show(computer: Computer, desktop: Desktop, view: views.View, tunnel: Tunnel) -> None:
    match view:
        case views.Screen():
            await show_screen(computer, desktop, tunnel)
        case views.Printing(last_id=last_id):
            await _show_terminal(computer, desktop, last_id, tunnel)
        case views.Inputs():
            await show_inputs(computer, tunnel)
        case views.Ports():
            ports = await desktop.ports()
            await tunnel.accept()
            await tunnel.send(msgspec.msgpack.encode(ports))
        case views.Connection(port=port):
            await _connect(desktop, port, tunnel)


async def _show_terminal(computer: Computer, desktop: Desktop, last_id: str, tunnel: Tunnel) -> None:
    await tunnel.accept()
    while True:
        while printed := desktop.terminal.next_after(last_id):
            await tunnel.send(msgspec.msgpack.encode(printed))
            last_id = printed.id
        if computer.running_desktop is not desktop:
            return
        with suppress(TimeoutError):
            async with asyncio.timeout(_RECHECK_S):
                await desktop.terminal.grown.wait()


async def _connect(desktop: Desktop, port: int, tunnel: Tunnel) -> None:
    if port not in await desktop.ports():
        raise Declined(f"No program of this computer's own listens on port {port}. Start it, then reload.")
    loop = asyncio.get_running_loop()

    async def inwards() -> None:
        while data := await tunnel.receive():
            with suppress(ConnectionError):  # It may have answered early, and that answer must get out.
                await loop.sock_sendall(inside, data)

    async def outwards() -> None:
        with suppress(ConnectionResetError):
            while data := await loop.sock_recv(inside, MESSAGE_BYTES):
                await tunnel.send(data)

    with await desktop.dial(port) as inside:
        inside.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        await tunnel.accept()
        await until_first_ends(inwards(), outwards())
