"""Convert external sources to entries: ADRs, git history, JSON exports and Whyline databases."""
