"""An engine's console text."""
