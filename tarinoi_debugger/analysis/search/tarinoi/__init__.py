"""The search of a Tarinoi project."""
