"""The list of boards and start cards."""
