"""A board as a Yarn Spinner script."""
