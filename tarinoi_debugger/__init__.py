"""A debugger for game dialogue."""
