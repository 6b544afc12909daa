"""Attaching to the running game."""
