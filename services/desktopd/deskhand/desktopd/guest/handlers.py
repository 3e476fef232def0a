"""The calls that a guest answers."""

from . import browser, files, ports, processes
from .editor import Editor
from .shell import Shell
from .wire import Handler


def handlers(folder: str | None) -> dict[str, Handler]:
    shell = Shell(folder)
    editor = Editor(lambda: shell.folder)
    freezer = processes.Freezer()
    return {
        "run": shell.run,
        "restart_shell": shell.restart,
        "edit": editor.edit,
        **files.HANDLERS,
        **browser.HANDLERS,
        "ports": ports.own_ports,
        "freeze": freezer.freeze,
        "thaw": freezer.thaw,
    }
