"""The panels that the window docks around the board."""
