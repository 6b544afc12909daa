"""A running game: the connection to it, following its play, and playing a run in it."""
