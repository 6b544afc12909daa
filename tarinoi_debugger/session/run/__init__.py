"""A run: its steps, its timeline and the commands that make it."""
