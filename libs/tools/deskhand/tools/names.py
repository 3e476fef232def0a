"""The names of outside tools, and the patterns by which rules and bots name any tool."""

import hashlib
import re
from difflib import get_close_matches
from fnmatch import fnmatchcase

from deskhand.tools.catalog import tool_names
from deskhand.tools.teamwork import TEAM_TOOLS

OUTSIDE = "__"  # Between the name of an MCP server and that of its tool.
PYTHON = "python"  # Python tools are named as if a server of this name had them.
_MAX_CHARS = 64


def is_named(pattern: str, name: str, toolset: str | None = None) -> bool:
    return any(fnmatchcase(each.lower(), pattern.strip().lower()) for each in (name, toolset or name))


def is_python(name_or_pattern: str) -> bool:
    return name_or_pattern.strip().lower().startswith(PYTHON + OUTSIDE)


def outside_name(server: str, tool: str) -> str:
    """One that providers would refuse is mended, and gets a mark that keeps it apart from any other."""
    name = f"{server}{OUTSIDE}{tool}"
    mended = re.sub(r"[^a-zA-Z0-9_-]", "_", name)
    if mended == name and len(name) <= _MAX_CHARS:
        return name
    return f"{mended[: _MAX_CHARS - 7]}_{hashlib.sha256(ascii(tool).encode()).hexdigest()[:6]}"


def problem_with_server_name(name: str) -> str | None:
    if len(name) > 32 or not re.fullmatch(r"[a-zA-Z][a-zA-Z0-9]*([_-][a-zA-Z0-9]+)*", name):
        return "give up to 32 letters and digits, a letter first, with a single - or _ between words: my-crm."
    return f"{PYTHON} is kept for Python tools. Choose another." if name.lower() == PYTHON else None


def problem_with_name(pattern: str) -> str | None:
    """What a server offers is known only when it is asked, so any such name passes."""
    known = [*tool_names(), *TEAM_TOOLS]
    if OUTSIDE in pattern and re.search(r"[^a-zA-Z0-9_*?!\[\]-]", pattern.strip()):
        return f"names {pattern!r}, which no tool can be called. `deskhand servers check` gives the names."
    if OUTSIDE in pattern or any(is_named(pattern, name) for name in known):
        return None
    near = get_close_matches(pattern, known, n=1) or known
    return (
        f"names {pattern!r}, which is no tool. Use {', '.join(near)}, or * for all. "
        f"Outside tools are named server{OUTSIDE}tool or {PYTHON}{OUTSIDE}tool."
    )
