"""Which outside tools go into a conversation, and how they are defined there."""

import json
from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest
from typing import Any

from deskhand.events.team.servers import ToolView
from deskhand.tools.names import PYTHON, outside_name
from deskhand.tools.outside.schemas import tidy_schema
from deskhand.tools.outside.values import Listed

MAX_OFFERED = 90  # OpenAI takes 128 functions, and the built-in tools count too.
_DESCRIPTION_CHARS, _SUMMARY_CHARS = 2000, 200


def definitions_of(
    tools: Mapping[str, Sequence[Listed]], room: int
) -> tuple[list[dict[str, Any]], list[str]]:
    """Those that fit in `room` characters, and the names of the rest. Servers take turns."""
    by_server = [[(outside_name(server, tool.name), tool) for tool in its] for server, its in tools.items()]
    offered: dict[str, dict[str, Any]] = {}
    left_out = []
    for name, tool in filter(None, chain.from_iterable(zip_longest(*by_server))):
        definition = _definition(name, tool) if len(offered) < MAX_OFFERED else None
        if definition and name not in offered and (size := len(json.dumps(definition))) <= room:
            offered[name], room = definition, room - size
        else:
            left_out.append(name)
    return [offered[name] for name in sorted(offered)], left_out


def view_of(server: str, tool: Listed) -> ToolView:
    summary = " ".join(tool.description.split())[:_SUMMARY_CHARS]
    problem = tool.problem and tool.problem[:_DESCRIPTION_CHARS]
    return ToolView(
        outside_name(server, tool.name), summary, "python" if server == PYTHON else "server", problem
    )


def _definition(name: str, tool: Listed) -> dict[str, Any]:
    description = tool.description.strip()[:_DESCRIPTION_CHARS] or "It has no description."
    return {"name": name, "description": description, "input_schema": tidy_schema(tool.schema)}
