"""Tarinoi's documents, expressions and traversal rules."""
