"""The processes that a test has started, as the host sees them."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Process(NamedTuple):
    name: str
    state: str
    parent: int


def living():
    found = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError, ValueError):
            name, _, rest = stat.read_text(errors="replace").partition("(")[2].rpartition(")")
            state, parent, *_ = rest.split()
            if state != "Z":
                found[int(stat.parent.name)] = Process(name, state, int(parent))
    return found


def descendants(pid=None):
    table, family = living(), [pid or os.getpid()]
    for ancestor in family:
        family += [pid for pid, process in table.items() if process.parent == ancestor]
    return set(family[1:])


def states(pids, *names):
    return {process.state for pid, process in living().items() if pid in pids and process.name in names}
