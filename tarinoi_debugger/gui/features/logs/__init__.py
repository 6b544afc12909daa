"""Play logs, saves and console text."""
