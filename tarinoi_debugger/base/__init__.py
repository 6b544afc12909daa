"""What every layer needs: errors, limits, paths, files and progress."""
