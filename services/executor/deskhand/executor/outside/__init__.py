"""Using MCP servers and Python tools for a task."""
