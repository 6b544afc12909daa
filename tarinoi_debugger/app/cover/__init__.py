"""Which lines have been played, which are left, and a plan for playing those."""
