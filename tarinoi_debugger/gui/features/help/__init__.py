"""The tour and the list of shortcuts."""
