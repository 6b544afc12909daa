"""The speakers' pictures."""
