"""Play logs: writing a run down, reading it back, and replaying it on a story that may have changed."""
