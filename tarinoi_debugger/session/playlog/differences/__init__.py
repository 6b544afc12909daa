"""Where a log and its replay differ, and why."""
