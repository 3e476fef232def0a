"""The process that runs an attached computer's commands and touches its files."""

import os
from collections.abc import Callable
from pathlib import Path

from msgspec import to_builtins

from deskhand.desktopd.attached.commands import Commands
from deskhand.desktopd.attached.pipes import serve
from deskhand.desktopd.guest import files
from deskhand.desktopd.guest.editor import Editor
from deskhand.desktopd.guest.wire import Handler


def _prepare() -> tuple[dict[str, Handler], Callable[[], None]]:
    commands = Commands()

    def move_in(home: str, folder: str | None) -> None:
        _make_home(Path(home).resolve())
        commands.move_to(folder)

    handlers: dict[str, Handler] = {
        **files.HANDLERS,
        "move_in": move_in,
        "edit": Editor(commands.folder).edit,
        "run": lambda language, code, variables: to_builtins(commands.run(language, code, variables)),
        "check": lambda command, variables: to_builtins(commands.run("check", command, variables)),
        "restart_shell": commands.restart,
    }
    return handlers, commands.close


def _make_home(home: Path) -> None:
    for name in ("inputs", "outputs"):
        (home / name).mkdir(parents=True, exist_ok=True)
    # Programs look for the display's key in the home, which is about to be another.
    if (key := Path.home() / ".Xauthority").exists():
        os.environ.setdefault("XAUTHORITY", str(key))
    os.environ["HOME"] = os.environ["USERPROFILE"] = str(home)


if __name__ == "__main__":
    serve(_prepare)
