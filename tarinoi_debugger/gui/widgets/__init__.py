"""The kit that panels share."""
