"""Zoom, theme and the status bar."""
