"""The only package that builds git arguments and parses git output."""
