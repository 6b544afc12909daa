"""Generated Python bindings."""
