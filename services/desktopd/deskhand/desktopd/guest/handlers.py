"""The calls that a guest answers."""

from . import files, processes
from .editor import Editor
from .shell import Shell
from .wire import Handler


def handlers(folder: str | None) -> dict[str, Handler]:
    shell = Shell(folder)
    editor = Editor(lambda: shell.folder)
    freezer = processes.Freezer()
    return {
        "bash": shell.run,
        "restart_shell": shell.restart,
        "edit": editor.edit,
        **files.HANDLERS,
        "freeze": freezer.freeze,
        "thaw": freezer.thaw,
    }
