"""Python functions that installed packages register as tools."""

import os
import sys
from collections.abc import Sequence
from importlib.metadata import entry_points

from deskhand.events.team.servers import Connection, Server
from deskhand.tools.names import PYTHON

GROUP = "deskhand.tools"


def installed() -> list[str]:
    """Their names. Nothing is loaded."""
    return sorted(entry_points(group=GROUP).names)


def python_server(names: Sequence[str], timeout_s: float) -> Server:
    """A child with this process's rights, so that a function that hangs or crashes can be ended alone."""
    args = ("-P", "-m", "deskhand.tools.outside.python_host", *names)
    connection = Connection(sys.executable, args, dict(os.environ), os.getcwd())
    return Server(id=PYTHON, name=PYTHON, connection=connection, timeout_s=timeout_s)
