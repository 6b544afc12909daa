"""Why each wire was or was not taken."""
