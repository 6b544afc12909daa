"""The game file: read against a story, and kept with the user's unsaved changes."""
