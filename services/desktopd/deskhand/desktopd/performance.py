"""What one running action has to work with."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from deskhand.desktopd.clock import Clock
from deskhand.desktopd.line import Line
from deskhand.desktopd.terminal import Terminal
from deskhand.events.desk import Act
from deskhand.runtime.settings import Settings


@dataclass(frozen=True)
class Performance:
    settings: Settings
    clock: Clock
    guest: Line
    terminal: Terminal
    act: Act
    stop: asyncio.Event
    note_shell_folder: Callable[[str], None]
