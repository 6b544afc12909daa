"""Everything about one card."""
