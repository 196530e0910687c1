"""The disposable SQLite cache of entries and git history."""
