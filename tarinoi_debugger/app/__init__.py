"""What a user can do, with no Qt and no printing. The window and the command line only show it."""
