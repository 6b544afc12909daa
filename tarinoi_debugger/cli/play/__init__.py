"""The `play` command."""
