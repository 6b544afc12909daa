"""A debugger for game dialogue."""

__version__ = "0.1.0"
