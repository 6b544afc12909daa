"""The search for dead ends, lost lines and routes."""
