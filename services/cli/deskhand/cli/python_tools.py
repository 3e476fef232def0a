"""The doctor's check of Python tools."""

import asyncio

from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings
from deskhand.tools.names import PYTHON, outside_name
from deskhand.tools.outside.python_tools import installed, python_server
from deskhand.tools.outside.values import Listed, Unusable

_LOADING_S = 35.0


def check_python_tools(settings: Settings) -> str:
    if not (names := installed()):
        return "none is installed"
    tools = {outside_name(PYTHON, tool.name): tool for tool in asyncio.run(_load(names))}
    if problems := [f"{name}: {tool.problem}" for name, tool in tools.items() if tool.problem]:
        raise SetupError("\n".join(problems))
    return ", ".join(tools)


async def _load(names: list[str]) -> list[Listed]:
    from deskhand.tools.outside.session import Session

    session = Session(python_server(names, _LOADING_S).connection)
    try:
        return await session.tools(_LOADING_S)
    except Unusable as error:
        raise SetupError(f"Loading {', '.join(names)} failed: {error}.\n{error.detail[-2000:]}") from None
    finally:
        await session.close()
