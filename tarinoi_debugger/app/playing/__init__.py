"""The user's own run: playing it, and keeping it through edits and restarts."""
