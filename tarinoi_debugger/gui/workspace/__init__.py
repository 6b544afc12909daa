"""What the window has open. Features meet only here."""
