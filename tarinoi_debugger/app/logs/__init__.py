"""What a tester does with logs, beyond replaying them."""
