"""Looking for problems and ways: the check, its report, expectations and routes."""
