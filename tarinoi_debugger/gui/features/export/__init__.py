"""Exporting a board."""
