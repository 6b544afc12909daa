"""The whole game at a glance: its dialogues, and how they bear on one another."""
