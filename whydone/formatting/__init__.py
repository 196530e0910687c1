"""Pure presenters shared by the CLI, the hooks and the MCP server."""
