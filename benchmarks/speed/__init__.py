"""Measure the time and memory of whole processes, through the installed command."""
