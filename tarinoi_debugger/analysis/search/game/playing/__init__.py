"""The bound from below: real playthroughs, steered toward what is still open."""
