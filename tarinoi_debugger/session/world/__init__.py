"""The fake world that a run is played against."""
