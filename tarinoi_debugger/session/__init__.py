"""A run in progress: the fake world, the timeline and the explanations."""
