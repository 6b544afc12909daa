"""Documents made from a story or a run, for people who do not have the debugger open."""
