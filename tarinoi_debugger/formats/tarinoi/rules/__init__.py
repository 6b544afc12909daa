"""Tarinoi's traversal, and the rule sets that it plays by."""
