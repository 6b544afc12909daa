"""Git remotes, through the user's own git."""
