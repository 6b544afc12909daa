"""Finding problems without a player: lint, the dead-end search and coverage."""
