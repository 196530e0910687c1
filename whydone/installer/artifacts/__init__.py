"""One module per kind of installed artifact. Each plans how its artifact is added, updated and removed."""
