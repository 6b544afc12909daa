"""A whole game as one finite graph, and what bounds it from above."""
