"""The vocabulary that every other package shares: graph, commands, events and verdicts."""
