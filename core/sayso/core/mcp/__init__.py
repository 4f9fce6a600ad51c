"""Using the tools of MCP servers."""
