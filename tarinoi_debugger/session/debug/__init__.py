"""Breakpoints, watches and shortening a run."""
