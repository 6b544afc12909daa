"""Finding a route to a card."""
