"""The map of the whole game, in place of the board."""
