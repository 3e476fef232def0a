"""What a machine that has joined a server keeps, so that it can start again with no arguments."""

import os
import tempfile
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from deskhand.cli.join_token import JoinToken
from deskhand.runtime.errors import SetupError
from deskhand.runtime.kept import kept
from deskhand.runtime.settings import Settings, load_settings


class Membership(Struct, frozen=True):
    token: JoinToken
    flags: dict[str, str] = {}  # By the name of the setting.

    def settings(self, given: dict[str, str]) -> Settings:
        """A flag of an earlier start counts only where nothing else moves the setting from its default."""
        ambient, default = load_settings(), Settings()
        kept_flags = {
            name: value
            for name, value in self.flags.items()
            if getattr(ambient, name, None) == getattr(default, name, None)
        }
        return replace(load_settings(kept_flags | given), nats_url=self.token.url)


def read_membership(data_dir: Path) -> Membership | None:
    path = _path(data_dir)
    try:
        return msgspec.json.decode(path.read_bytes(), type=Membership)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}. Run this as the user who joined.") from None
    except msgspec.DecodeError:
        raise SetupError(f"{path} is damaged. Delete it, and join again with the token.") from None


def keep_membership(data_dir: Path, membership: Membership) -> None:
    kept(_id_path(data_dir), lambda: membership.token.machine)
    require_no_other_machine(data_dir, membership.token)
    path = _path(data_dir)
    try:
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:  # Its mode is 600.
            draft.write(msgspec.json.encode(membership))
            draft.flush()
            os.fsync(draft.fileno())
        os.replace(draft.name, path)
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror}. Check DESKHAND_DATA_DIR.") from None


def require_no_other_machine(data_dir: Path, token: JoinToken) -> None:
    path = _id_path(data_dir)
    if os.path.exists(path) and (machine := kept(path)) != token.machine:
        raise SetupError(
            f"{data_dir} is already machine {machine}, and this token is for {token.machine}. "
            f"Choose another folder with --data-dir, or delete {path.parent} and the computers in it."
        )


def _path(data_dir: Path) -> Path:
    return data_dir / "desktopd" / "membership.json"


def _id_path(data_dir: Path) -> Path:
    return data_dir / "desktopd" / "machine-id"
