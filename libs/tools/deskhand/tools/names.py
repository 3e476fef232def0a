"""The patterns by which rules and bots name tools."""

from difflib import get_close_matches
from fnmatch import fnmatchcase

from deskhand.tools.catalog import tool_names
from deskhand.tools.teamwork import TEAM_TOOLS

OUTSIDE = "__"  # Between the name of an MCP server and that of its tool.


def is_named(pattern: str, name: str, toolset: str | None = None) -> bool:
    return any(fnmatchcase(each.lower(), pattern.strip().lower()) for each in (name, toolset or name))


def problem_with_name(pattern: str) -> str | None:
    """What a server offers is known only when it is asked, so any such name passes."""
    known = [*tool_names(), *TEAM_TOOLS]
    if OUTSIDE in pattern or any(is_named(pattern, name) for name in known):
        return None
    near = get_close_matches(pattern, known, n=1) or known
    return f"names {pattern!r}, which is no tool. Use {', '.join(near)}, or * for all."
