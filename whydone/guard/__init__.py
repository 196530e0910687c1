"""Compare added text with rejected alternatives. Reads no files, and runs no git."""
