"""deskhand as an MCP server. Only `transport` imports the `mcp` package, at the first request."""
