"""A project's memory of why."""

__version__ = "0.3.0"
