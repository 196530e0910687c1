"""Convert architecture decision records (ADRs) to entries."""
