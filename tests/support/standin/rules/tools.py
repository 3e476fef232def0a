"""Tool definitions."""

import re
from email.message import Message

from anthropic.types import ComputerToolsetConfigsParam

from ..content import Json
from ..models import SINGLE_TOOL_BETAS, TOOLSET, Model
from ..rejection import require

TOOL_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
MEMBERS = tuple(ComputerToolsetConfigsParam.__annotations__)


def check_tools(body: Json, model: Model, headers: Message) -> None:
    tools = body.get("tools", [])
    for index, tool in enumerate(tools):
        if "input_schema" in tool:
            check_custom_tool(tool, f"tools.{index}")
        elif tool["type"].startswith("computer_"):
            check_computer_tool(tool, model, headers, f"tools.{index}")
    # A toolset has no name field, but takes the name of its family all the same.
    names = [tool.get("name") or tool["type"].partition("_toolset")[0] for tool in tools]
    for name in names:
        require(names.count(name) == 1, f"tools: Tool names must be unique. Found {name!r} more than once.")


def check_custom_tool(tool: Json, path: str) -> None:
    schema = tool["input_schema"]
    require(
        TOOL_NAME.fullmatch(tool["name"]), f"{path}.name: String should match pattern '^{TOOL_NAME.pattern}$'"
    )
    require(
        not schema.keys() & {"oneOf", "anyOf", "allOf"},
        f"{path}.input_schema: does not support oneOf, allOf, or anyOf at the top level",
    )
    require(schema.get("type") == "object", f"{path}.input_schema.type: Input should be 'object'")


def check_computer_tool(tool: Json, model: Model, headers: Message, path: str) -> None:
    version = tool["type"]
    require(version in model.computer_tools, f"{path}: This model does not support tool type {version}.")
    if version == TOOLSET:
        require(has_enabled_member(tool), f"{path}.configs: At least one member must be enabled.")
    else:
        beta = SINGLE_TOOL_BETAS[version]
        require(beta in betas(headers), f"{path}: Tool type {version} requires the beta header {beta}.")


def has_enabled_member(toolset: Json) -> bool:
    configs = toolset.get("configs") or {}
    return any((configs.get(member) or {}).get("enabled") is not False for member in MEMBERS)


def betas(headers: Message) -> list[str]:
    return [beta.strip() for line in headers.get_all("anthropic-beta", []) for beta in line.split(",")]
