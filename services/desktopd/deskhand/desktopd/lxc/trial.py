"""Finds out whether a container starts, by starting one."""

import asyncio
import os
import tempfile
from pathlib import Path

from msgspec.structs import replace

from deskhand.desktopd.bubblewrap import sandbox_ids
from deskhand.desktopd.sandbox import run_sandbox
from deskhand.events.values import Ability
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings

_START_S = 60.0


async def try_container(settings: Settings) -> tuple[Ability, ...]:
    """Raises `SetupError`."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder) / "home"
        home.mkdir()
        os.chown(home, *sandbox_ids())
        alone = replace(settings, data_dir=home.parent, sandbox_allow="")
        try:
            async with asyncio.timeout(_START_S), run_sandbox(alone, home, None, wants_root=True) as sandbox:
                return sandbox.abilities
        except TimeoutError:
            raise SetupError(f"No container started in {_START_S:g} s. Check the free memory.") from None
