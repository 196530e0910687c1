"""The entry point for MCP clients."""
