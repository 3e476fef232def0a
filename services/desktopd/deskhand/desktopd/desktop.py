"""One boot of a computer, whether in a sandbox or on a machine's own screen."""

import asyncio
import socket
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from deskhand.desktopd.results import Picture, Result
from deskhand.desktopd.terminal import Terminal
from deskhand.events.desk import Act, DirectAnswer, DirectQuestion, Listing, PutFile
from deskhand.events.values import Ability, Load

if TYPE_CHECKING:
    from deskhand.desktopd.recording.spots import Spotter


class Lost(Exception):
    """A part of the desktop has died, hangs or talks nonsense. Only a new boot helps."""


def put_arguments(chunk: PutFile) -> dict[str, object]:
    return {name: getattr(chunk, name) for name in ("folder", "name", "offset", "data", "executable")}


class Desktop(Protocol):
    """A method may raise `Lost`, or `Failure` with words for the model."""

    abilities: tuple[Ability, ...]
    terminal: Terminal

    @property
    def spotter(self) -> "Spotter | None":
        """Only a desktop with a live screen has one."""

    @property
    def is_lost(self) -> bool: ...

    async def start(self, home: Path, shell_folder: str | None) -> None:
        """Raises `SetupError`. Call `stop` whether it does or not."""

    async def answers(self) -> bool: ...

    async def wind_down(self) -> None:
        """Let programs save what a lasting home should keep, such as a browser's cookies."""

    async def stop(self) -> None: ...

    async def look(self) -> Picture: ...

    async def perform(
        self, act: Act, stop: asyncio.Event, note_shell_folder: Callable[[str], None]
    ) -> Result:
        """Never raises. Once `stop` is set, it ends as soon as it can."""

    async def let_go(self) -> None:
        """Of every key and button."""

    async def put_file(self, chunk: PutFile) -> None: ...

    async def empty_folders(self) -> None:
        """~/inputs and ~/outputs, while programs run on."""

    async def list_outputs(self) -> Listing: ...

    async def get_output(self, name: str, offset: int) -> bytes: ...

    async def answer(self, question: DirectQuestion, boot: int) -> DirectAnswer: ...

    async def dial(self, target: int | str) -> socket.socket:
        """Connect to a loopback port, or a unix socket's path, inside."""

    async def ports(self) -> list[int]:
        """Those on which the task's own programs listen."""

    async def load(self) -> Load | None: ...
