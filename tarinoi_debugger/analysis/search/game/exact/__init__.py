"""The exact method: sets of states, on only the keys that one question needs."""
