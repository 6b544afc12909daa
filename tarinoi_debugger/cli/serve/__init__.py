"""What `serve` is made of: a server, and a run for each kind of source."""
