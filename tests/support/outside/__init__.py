"""MCP servers and Python tools for bots to use. Each server is run as a script."""
