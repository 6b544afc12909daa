"""Dead ends and mistakes."""
