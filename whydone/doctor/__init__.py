"""Installation diagnostics."""
