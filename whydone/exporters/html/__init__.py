"""The single-file HTML export."""
