"""Play for all states at once, as binary decision diagrams (BDDs)."""
