"""Tools from outside deskhand: those of MCP servers, and Python functions, which are served as one."""
