"""The entry format and the journal's files."""
