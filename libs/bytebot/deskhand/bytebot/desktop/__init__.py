"""The desktop daemon: its actions, MCP tools, input tracking and screen, on one persistent computer."""
