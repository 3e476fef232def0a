"""Values that are generated once and then kept, privately, in the data folder."""

import os
import secrets
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings


def owner_token(settings: Settings) -> str:
    return settings.token or kept(settings.data_dir / "token")


def machine_id(settings: Settings) -> str:
    """Lives beside the action journal: a machine that has lost its journal must not pass as itself."""
    return kept(settings.data_dir / "desktopd" / "machine-id", lambda: f"m-{secrets.token_hex(6)}")


def kept(path: Path, generate: Callable[[], str] = lambda: secrets.token_hex(24)) -> str:
    try:
        if not path.exists():
            _create_once(path, generate())
        return path.read_text().strip()
    except OSError as error:
        raise SetupError(
            f"Cannot use {path}: {error.strerror}. Set DESKHAND_DATA_DIR to a folder that you can write to."
        ) from None


def _create_once(path: Path, value: str) -> None:
    # Linking a finished file means that a rival process reads the whole value or wins itself.
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
        draft.write(value + "\n")
        draft.flush()
        os.fsync(draft.fileno())
        path.hardlink_to(draft.name)
