"""The search of a whole Tarinoi game. `search.py` gives the plan."""
