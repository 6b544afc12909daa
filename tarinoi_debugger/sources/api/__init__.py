"""Tarinoi's API: syncing, the local copy and tokens."""
