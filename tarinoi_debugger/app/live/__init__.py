"""Following and driving a running game."""
