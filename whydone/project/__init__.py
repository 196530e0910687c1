"""Project discovery, configuration and per-machine state."""
