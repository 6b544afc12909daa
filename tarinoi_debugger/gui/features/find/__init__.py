"""Finding cards and names."""
