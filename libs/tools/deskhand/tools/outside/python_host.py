"""The program that serves Python tools. Its arguments name those to load."""

import inspect
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import entry_points
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError

from deskhand.tools.outside.python_tools import GROUP
from deskhand.tools.outside.values import PROBLEM

_LOAD_S = 15


class _Host(MCPServer[None]):
    async def call_tool(self, *args: Any, **kwargs: Any) -> Any:
        """The package hides what a function raised, and the model needs it to do better."""
        try:
            return await super().call_tool(*args, **kwargs)
        except UnexpectedToolError as error:
            raise ToolError(_told(error.__cause__ or error)) from None


def main(names: list[str]) -> None:
    host = _Host("python", log_level="ERROR")
    for name in names:
        try:
            with _loading():
                _add(host, name)
        except (Exception, SystemExit) as error:  # noqa: BLE001 (it must not take the other tools with it)
            host.add_tool(lambda: None, name, meta={PROBLEM: f"It does not load: {_told(error)}"})
    host.run()


def _add(host: _Host, name: str) -> None:
    first, *others = entry_points(group=GROUP, name=name)
    if others:
        raise LookupError(f"both {first.value} and {others[0].value} have this name. Uninstall one.")
    function = first.load()
    if not inspect.isroutine(function):
        raise TypeError(f"{first.value} is not a function. Point the entry point at one.")
    host.add_tool(function, name, description=inspect.getdoc(function), structured_output=False)


@contextmanager
def _loading() -> Iterator[None]:
    """Within a time limit, and with prints kept out of the protocol's stream."""

    def give_up(*_: object) -> None:
        raise TimeoutError(f"importing it takes over {_LOAD_S} s. Do slow work inside the function.")

    wire = os.dup(1)
    os.dup2(2, 1)
    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(_LOAD_S)
    try:
        yield
    finally:
        signal.alarm(0)
        sys.stdout.flush()
        os.dup2(wire, 1)
        os.close(wire)


def _told(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


if __name__ == "__main__":
    main(sys.argv[1:])
