"""One package for each file format. They do not import each other."""
