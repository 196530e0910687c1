"""Use cases shared by the CLI, the hooks and the MCP server. Functions return results and do not print."""
