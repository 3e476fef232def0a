"""The calls that a guest answers."""

from functools import partial

from . import browser, direct, files, ports, processes, terminals
from .check import run_check
from .editor import Editor
from .feed import Feed
from .shell import Shell
from .wire import Handler


def handlers(folder: str | None) -> dict[str, Handler]:
    feed = Feed()
    shell = Shell(folder, feed)
    editor = Editor(lambda: shell.folder)
    freezer = processes.Freezer()
    return {
        "run": shell.run,
        "restart_shell": shell.restart,
        "check": partial(run_check, feed),
        "edit": editor.edit,
        **files.HANDLERS,
        **direct.HANDLERS,
        **browser.HANDLERS,
        "ports": ports.own_ports,
        "terminals_at_work": terminals.terminals_at_work,
        "freeze": freezer.freeze,
        "thaw": freezer.thaw,
    }
