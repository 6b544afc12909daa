"""What every part of the window stands on: theme, actions, docks, settings and background tasks."""
