"""The public drivers: playing a story from another program."""
