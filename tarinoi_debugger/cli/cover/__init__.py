"""The `cover` command."""
