"""The entry point for agent hooks."""
