"""One module per command: parse options, call an operation, print the result."""
