"""How a board looks, on any painter."""
