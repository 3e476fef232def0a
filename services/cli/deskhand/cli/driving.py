"""`deskhand computers drive` and `tasks drive`: a screen, for any VNC viewer on this machine."""

import asyncio
import shlex
import signal
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import partial

import click
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from deskhand.cli.local.waiting import holds_within
from deskhand.cli.session import client_of, id_argument, local_stack
from deskhand.client import Client, ComputerView
from deskhand.runtime.errors import SetupError
from deskhand.runtime.kept import owner_token
from deskhand.runtime.settings import Settings

_WATCH_S, _STOPPING_S = 0.5, 30.0
_port_option = click.option(
    "--port", type=click.IntRange(1, 65535), help="Use this loopback port, open to all local users."
)


@click.command()
@click.argument("name")
@_port_option
def drive(name: str, port: int | None) -> None:
    """Work a persistent computer yourself, such as to log in, until Ctrl-C. Tasks wait for it meanwhile."""
    _end_signals_as_ctrl_c()
    with local_stack(workers=True) as stack, client_of(stack.settings) as client:
        if client.computers.get(name).kind != "persistent":
            raise SetupError(
                f"{name} is not a persistent computer. `deskhand computers create NAME` makes one."
            )
        computer = client.computers.take_over(name)
        try:
            with suppress(KeyboardInterrupt):
                hold = partial(_keep_holding, client, computer)
                asyncio.run(_offer_screen(stack.settings, f"computers/{computer.id}", hold, port))
        finally:
            client.computers.hand_back(computer.id, hold=computer.hold)
    click.echo("Handed back. Its logins are saved.")


@click.command("drive")
@id_argument
@_port_option
def drive_task(task_id: str, port: int | None) -> None:
    """Take a task's computer and work it through a VNC viewer. Ctrl-C hands it back, and the task goes on."""
    _end_signals_as_ctrl_c()
    with local_stack(workers=True) as stack, client_of(stack.settings) as client:
        task = client.task(task_id)
        if task.control != "person":
            client.take_over(task.id)
        if not holds_within(_STOPPING_S, lambda: client.task(task_id).control == "person", poll_s=0.1):
            raise SetupError(
                "Its machine has not stopped the agent yet. `deskhand computers machines` shows if it is up."
            )
        try:
            with suppress(KeyboardInterrupt):
                hold = partial(_while_taken_over, client, task.id)
                asyncio.run(_offer_screen(stack.settings, f"tasks/{task.id}", hold, port))
        finally:
            task = client.task(task.id)
            if task.control == "person":  # Or a resume would answer whatever it has asked since.
                task = client.resume(task.id)
    click.echo(f"Task {task.id} is {task.status}.")
    if not (stack.borrowed or task.status.ended):
        click.echo(f"No stack is up. To let it go on: deskhand tasks wait {task.id}", err=True)


def _end_signals_as_ctrl_c() -> None:
    for ending in {signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)}:
        signal.signal(ending, signal.default_int_handler)


async def _keep_holding(client: Client, computer: ComputerView) -> None:
    while computer.person_until:
        await asyncio.sleep(max((computer.person_until - datetime.now(UTC)).total_seconds() / 2, 1))
        computer = await asyncio.to_thread(client.computers.take_over, computer.id, hold=computer.hold)


async def _while_taken_over(client: Client, task_id: str) -> None:
    control = "person"
    while control == "person":
        await asyncio.sleep(_WATCH_S)
        control = (await asyncio.to_thread(client.task, task_id)).control


async def _offer_screen(
    settings: Settings, path: str, hold: Callable[[], Awaitable[None]], port: int | None
) -> None:
    url = f"ws{settings.server_url.removeprefix('http')}/api/v1/{path}/screen"
    relay = partial(_relay, url, owner_token(settings))
    with tempfile.TemporaryDirectory() as private:
        address = f"127.0.0.1::{port}" if port else f"{private}/screen"
        try:
            listening = (
                asyncio.start_server(relay, "127.0.0.1", port)
                if port
                else asyncio.start_unix_server(relay, address)
            )
            server = await listening
        except OSError as error:
            raise SetupError(f"Cannot listen at {address}: {error.strerror}. Give another --port.") from None
        with closing(server):
            click.echo(f"It is yours until Ctrl-C. To see it:\n  vncviewer {shlex.quote(address)}")
            await hold()


async def _relay(url: str, token: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(OSError, WebSocketException, asyncio.CancelledError):
        headers = {"Authorization": f"Bearer {token}"}
        async with connect(url, additional_headers=headers, compression=None, max_size=None) as screen:
            sending = asyncio.create_task(_pass_input(reader, screen))
            try:
                async for message in screen:
                    if isinstance(message, bytes):  # Text is the gateway's own, and no part of VNC.
                        writer.write(message)
                        await writer.drain()
            finally:
                sending.cancel()


async def _pass_input(reader: asyncio.StreamReader, screen: ClientConnection) -> None:
    with suppress(OSError, WebSocketException):
        while data := await reader.read(65536):
            await screen.send(data)
    await screen.close()
