"""Find and rank the entries for a query. The CLI, the hooks and the MCP server share one engine."""
